# Found with --seed 1: the law valid is broken by a valid v1beta1 LocalQueue: v1beta2 rejects the result: status.flavorsUsage[0].resources[0].name: Required value
apiVersion: kueue.x-k8s.io/v1beta1
kind: LocalQueue
metadata:
  name: generated
status:
  flavorUsage:
    - name: a
      resources:
        - name: ""

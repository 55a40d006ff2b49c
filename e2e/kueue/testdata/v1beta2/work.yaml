apiVersion: kueue.x-k8s.io/v1beta2
kind: MultiKueueCluster
metadata:
  name: west
spec:
  clusterSource:
    kubeConfig:
      location: west-kubeconfig # a Secret in kueue-system
      locationType: Secret
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata:
  name: training
  namespace: default
  annotations:
    example.org/ticket: "4711"
spec:
  queueName: experiments
  priorityClassRef:
    group: kueue.x-k8s.io
    kind: WorkloadPriorityClass
    name: urgent
  priority: 0
  podSets:
    - name: workers
      template:
        spec:
          hostNetwork: false # on purpose
          restartPolicy: Never
          containers:
            - name: main
              image: example.org/train:1.10
              args: []
              resources:
                requests: {cpu: 1000m, memory: 0.5Gi}
            # This one asks for nothing.
            - name: logs
              image: example.org/logs

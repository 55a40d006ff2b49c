# The research cluster's queues.
apiVersion: kueue.x-k8s.io/v1beta2
kind: Cohort
metadata:
  name: campus
spec:
  fairSharing:
    weight: "0.5" # half of what production gets
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata:
  name: research
  labels: {team: research}
spec:
  namespaceSelector: {} # every namespace
  cohortName: campus # lends to teaching at night
  admissionChecksStrategy:
    # Nothing starts until the nodes exist.
    admissionChecks:
      - name: capacity
  flavorFungibility:
    whenCanBorrow: MayStopSearch

  resourceGroups:
    - coveredResources: [cpu, memory]
      flavors:
        - name: spot
          resources:
            - name: cpu
              nominalQuota: 9 # one for each desk
              borrowingLimit: "0.5"
            - nominalQuota: 36864Mi
              name: memory
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: experiments, namespace: default}
spec:
  clusterQueue: research # not teaching
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: spot
spec:
  nodeLabels:
    capacity: spot # the CRD of this kind has no webhook

name: a ClusterQueue
input:
  apiVersion: kueue.x-k8s.io/v1beta1
  kind: ClusterQueue
  metadata: {name: a}
  spec:
    cohort: campus
    admissionChecks: [capacity, budget, capacity]
    flavorFungibility: {whenCanBorrow: Borrow, whenCanPreempt: Preempt}
  status:
    pendingWorkloadsStatus: {lastChangeTime: "2025-01-01T00:00:00Z"}
    fairSharing: {weightedShare: 1, admissionFairSharingStatus: {consumedResources: {}}}
output:
  apiVersion: kueue.x-k8s.io/v1beta2
  kind: ClusterQueue
  metadata: {name: a}
  spec:
    cohortName: campus
    admissionChecksStrategy: {admissionChecks: [{name: capacity}, {name: budget}]}
    flavorFungibility: {whenCanBorrow: MayStopSearch, whenCanPreempt: MayStopSearch}
  status:
    fairSharing: {weightedShare: 1}
findings:
  - warning changed-value spec.flavorFungibility.whenCanBorrow
  - warning changed-value spec.flavorFungibility.whenCanPreempt
  - warning retired-field status.pendingWorkloadsStatus
  - warning retired-field status.fairSharing.admissionFairSharingStatus
---
name: the plain list of checks wins
input:
  apiVersion: kueue.x-k8s.io/v1beta1
  kind: ClusterQueue
  metadata: {name: a}
  spec: {admissionChecks: [a], admissionChecksStrategy: {admissionChecks: [{name: b}]}}
output:
  apiVersion: kueue.x-k8s.io/v1beta2
  kind: ClusterQueue
  metadata: {name: a}
  spec: {admissionChecksStrategy: {admissionChecks: [{name: a}]}}
findings:
  - warning changed-value spec.admissionChecksStrategy.admissionChecks
---
name: an empty list of checks does not win
input:
  apiVersion: kueue.x-k8s.io/v1beta1
  kind: ClusterQueue
  metadata: {name: a}
  spec: {admissionChecks: [], admissionChecksStrategy: {admissionChecks: [{name: b, onFlavors: [spot, gpu, spot]}]}}
output:
  apiVersion: kueue.x-k8s.io/v1beta2
  kind: ClusterQueue
  metadata: {name: a}
  spec: {admissionChecksStrategy: {admissionChecks: [{name: b, onFlavors: [spot, gpu]}]}}
findings:
  - warning retired-field spec.admissionChecks
---
name: an empty strategy
input:
  apiVersion: kueue.x-k8s.io/v1beta1
  kind: ClusterQueue
  metadata: {name: a}
  spec: {admissionChecksStrategy: {admissionChecks: []}}
output:
  apiVersion: kueue.x-k8s.io/v1beta2
  kind: ClusterQueue
  metadata: {name: a}
  spec: {}
findings:
  - warning retired-field spec.admissionChecksStrategy
  - warning retired-field spec.admissionChecksStrategy.admissionChecks
---
name: a strategy with a null
input:
  apiVersion: kueue.x-k8s.io/v1beta1
  kind: ClusterQueue
  metadata: {name: a}
  spec: {admissionChecksStrategy: {admissionChecks: null}}
findings:
  - error manual-step spec.admissionChecksStrategy.admissionChecks
---
name: a check twice and an unknown mode
input:
  apiVersion: kueue.x-k8s.io/v1beta1
  kind: ClusterQueue
  metadata: {name: a}
  spec:
    admissionChecksStrategy: {admissionChecks: [{name: a, onFlavors: [spot]}, {name: a}]}
    admissionScope: {admissionMode: Fair}
findings:
  - error manual-step spec.admissionChecksStrategy.admissionChecks
  - error manual-step spec.admissionScope.admissionMode
---
name: the status of a LocalQueue
input:
  apiVersion: kueue.x-k8s.io/v1beta1
  kind: LocalQueue
  metadata: {name: a}
  status: {flavorUsage: [{name: spot, resources: []}], flavors: [{name: spot}]}
output:
  apiVersion: kueue.x-k8s.io/v1beta2
  kind: LocalQueue
  metadata: {name: a}
  status: {flavorsUsage: [{name: spot, resources: []}]}
findings:
  - warning retired-field status.flavors
---
name: an alpha Cohort
input:
  apiVersion: kueue.x-k8s.io/v1alpha1
  kind: Cohort
  metadata: {name: a}
  spec: {parent: campus}
  status: {fairSharing: {weightedShare: 1, admissionFairSharingStatus: {consumedResources: {}}}}
output:
  apiVersion: kueue.x-k8s.io/v1beta2
  kind: Cohort
  metadata: {name: a}
  spec: {parentName: campus}
  status: {fairSharing: {weightedShare: 1}}
findings:
  - warning retired-field status.fairSharing.admissionFairSharingStatus
---
name: 0.14 ends at v1beta1
for: "0.14"
input:
  apiVersion: kueue.x-k8s.io/v1alpha1
  kind: Topology
  metadata: {name: a}
  spec: {levels: [{nodeLabel: rack}]}
output:
  apiVersion: kueue.x-k8s.io/v1beta1
  kind: Topology
  metadata: {name: a}
  spec: {levels: [{nodeLabel: rack}]}
---
name: an AdmissionCheck
input:
  apiVersion: kueue.x-k8s.io/v1beta1
  kind: AdmissionCheck
  metadata: {name: a}
  spec: {controllerName: budget, retryDelayMinutes: 5}
output:
  apiVersion: kueue.x-k8s.io/v1beta2
  kind: AdmissionCheck
  metadata: {name: a}
  spec: {controllerName: budget}
findings:
  - warning retired-field spec.retryDelayMinutes
---
name: a node selector twice
input:
  apiVersion: kueue.x-k8s.io/v1beta1
  kind: ProvisioningRequestConfig
  metadata: {name: a}
  spec:
    podSetUpdates:
      nodeSelector: [{key: a, valueFromProvisioningClassDetail: b}, {key: a, valueFromProvisioningClassDetail: c}]
findings:
  - error manual-step spec.podSetUpdates.nodeSelector
---
name: a cluster with a kubeconfig
input:
  apiVersion: kueue.x-k8s.io/v1alpha1
  kind: MultiKueueCluster
  metadata: {name: a}
  spec: {kubeConfig: {location: worker, locationType: Secret}}
output:
  apiVersion: kueue.x-k8s.io/v1beta2
  kind: MultiKueueCluster
  metadata: {name: a}
  spec: {clusterSource: {kubeConfig: {location: worker, locationType: Secret}}}
---
name: a cluster with a profile
input:
  apiVersion: kueue.x-k8s.io/v1beta1
  kind: MultiKueueCluster
  metadata: {name: a}
  spec: {kubeConfig: {location: ""}, clusterProfileRef: {name: worker}}
output:
  apiVersion: kueue.x-k8s.io/v1beta2
  kind: MultiKueueCluster
  metadata: {name: a}
  spec: {clusterSource: {clusterProfileRef: {name: worker}}}
findings:
  - warning retired-field spec.kubeConfig
---
name: a cluster with both
input:
  apiVersion: kueue.x-k8s.io/v1beta1
  kind: MultiKueueCluster
  metadata: {name: a}
  spec: {kubeConfig: {location: worker}, clusterProfileRef: {name: worker}}
findings:
  - error manual-step spec.clusterProfileRef
---
name: a cluster with neither
input:
  apiVersion: kueue.x-k8s.io/v1beta1
  kind: MultiKueueCluster
  metadata: {name: a}
  spec: {kubeConfig: {location: ""}}
findings:
  - error manual-step spec.clusterSource
---
name: a long description
input:
  apiVersion: kueue.x-k8s.io/v1beta1
  kind: WorkloadPriorityClass
  metadata: {name: a}
  value: 1
  description: >-
    long long long long long long long long long long long long long long long long long long long long long
    long long long long long long long long long long long long long long long long long long long long long
    long long long long long long long long long long long long long long long long long long long long long
    long long long long long long long long long long long long long long long long long long long long long
    long long long long long long long long long long long long long long long long long long long long long
    long long long long long long long long long long long long long long long long long long long long long
    long long long long long long long long long long long long long long long long long long long long long
    long long long long long long long long long long long long long long long long long long long long long
    long long long long long long long long long long long long long long long long long long long long long
    long long long long long long long long long long long long long long long long long long long long long
    long long long long long long long long long long long long long long long long long long long long long
    long long long long long long long long long long long long long long long long long long long long long
    long long long long long long long long long long long long long long long long long long long long long
    long long long long long long long long long long long long long long long long long long long long long
    long long long long long long long long long long long long long long long long long long long long long
    long long long long long long long long long long long long long long long long long long long long long
    long long long long long long long long long long long long long long long long long long long long long
    long long long long long long long long long long long long long long long long long long long long long
    long long long long long long long long long long long long long long long long long long long long long
    long long long long long long long long long long long long long long long long long long long long long
findings:
  - error manual-step description
---
name: a workload priority
input:
  apiVersion: kueue.x-k8s.io/v1beta1
  kind: Workload
  metadata: {name: a}
  spec: {priority: 9, priorityClassName: high, priorityClassSource: kueue.x-k8s.io/workloadpriorityclass}
output:
  apiVersion: kueue.x-k8s.io/v1beta2
  kind: Workload
  metadata: {name: a}
  spec: {priority: 9, priorityClassRef: {group: kueue.x-k8s.io, kind: WorkloadPriorityClass, name: high}}
---
name: a pod priority
input:
  apiVersion: kueue.x-k8s.io/v1beta1
  kind: Workload
  metadata: {name: a}
  spec: {priority: 9, priorityClassName: high, priorityClassSource: scheduling.k8s.io/priorityclass}
output:
  apiVersion: kueue.x-k8s.io/v1beta2
  kind: Workload
  metadata: {name: a}
  spec: {priority: 9, priorityClassRef: {group: scheduling.k8s.io, kind: PriorityClass, name: high}}
---
name: a priority class with no source
input:
  apiVersion: kueue.x-k8s.io/v1beta1
  kind: Workload
  metadata: {name: a}
  spec: {priority: 9, priorityClassName: high, priorityClassSource: ""}
output:
  apiVersion: kueue.x-k8s.io/v1beta2
  kind: Workload
  metadata: {name: a}
  spec: {priority: 9}
findings:
  - warning retired-field spec.priorityClassName
  - warning retired-field spec.priorityClassSource
---
name: a source with no priority class
input:
  apiVersion: kueue.x-k8s.io/v1beta1
  kind: Workload
  metadata: {name: a}
  spec: {priorityClassSource: scheduling.k8s.io/priorityclass}
findings:
  - error manual-step spec.priorityClassSource
---
name: topology domains become slices
input:
  apiVersion: kueue.x-k8s.io/v1beta1
  kind: Workload
  metadata: {name: a}
  status:
    accumulatedPastExexcutionTimeSeconds: 60
    admission:
      podSetAssignments:
        - topologyAssignment:
            levels: [zone, rack, host]
            domains:
              - {values: [west, ababa, node-1.example], count: 2}
              - {values: [west, aba, node-22.example], count: 3}
        - topologyAssignment:
            levels: [host]
            domains: [{values: [left], count: 4}, {values: [upper], count: 4}]
        - topologyAssignment: {levels: [host], domains: []}
output:
  apiVersion: kueue.x-k8s.io/v1beta2
  kind: Workload
  metadata: {name: a}
  status:
    accumulatedPastExecutionTimeSeconds: 60
    admission:
      podSetAssignments:
        - topologyAssignment:
            levels: [zone, rack, host]
            slices:
              - domainCount: 2
                podCounts: {individual: [2, 3]}
                valuesPerLevel:
                  - universal: west
                  - individual: {suffix: aba, roots: [ab, ""]}
                  - individual: {prefix: node-, suffix: .example, roots: ["1", "22"]}
        - topologyAssignment:
            levels: [host]
            slices: [{domainCount: 2, podCounts: {universal: 4}, valuesPerLevel: [{individual: {roots: [left, upper]}}]}]
        - topologyAssignment: {levels: [host], slices: []}
---
name: too many flavors for a check
input:
  apiVersion: kueue.x-k8s.io/v1beta1
  kind: ClusterQueue
  metadata: {name: a}
  spec: {admissionChecksStrategy: {admissionChecks: [{name: a, onFlavors: [f0, f1, f2, f3, f4, f5, f6, f7, f8, f9, f10, f11, f12, f13, f14, f15, f16, f17, f18, f19, f20, f21, f22, f23, f24, f25, f26, f27, f28, f29, f30, f31, f32, f33, f34, f35, f36, f37, f38, f39, f40, f41, f42, f43, f44, f45, f46, f47, f48, f49, f50, f51, f52, f53, f54, f55, f56, f57, f58, f59, f60, f61, f62, f63, f64]}]}}
findings: ["error manual-step spec.admissionChecksStrategy.admissionChecks[0].onFlavors"]
---
name: a check with no controller
input: {apiVersion: kueue.x-k8s.io/v1beta1, kind: AdmissionCheck, metadata: {name: a}, spec: {controllerName: ""}}
findings: [error manual-step spec.controllerName]
---
name: a cluster name that is too long
input: {apiVersion: kueue.x-k8s.io/v1beta1, kind: MultiKueueConfig, metadata: {name: a}, spec: {clusters: [xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx]}}
findings: ["error manual-step spec.clusters[0]"]
---
name: topology labels that are too long
input:
  apiVersion: kueue.x-k8s.io/v1beta1
  kind: Workload
  metadata: {name: a}
  spec:
    podSets:
      - topologyRequest:
          required: &long xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
          podSetGroupName: *long
          podIndexLabel: *long
findings:
  - error manual-step spec.podSets[0].topologyRequest.required
  - error manual-step spec.podSets[0].topologyRequest.podSetGroupName
  - error manual-step spec.podSets[0].topologyRequest.podIndexLabel

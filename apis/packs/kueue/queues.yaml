format: 3
pack: kueue
group: kueue.x-k8s.io
kind: ClusterQueue
hub: v1beta2
versions:
  v1beta1:
    - {move: spec.cohort, to: spec.cohortName}
    - {drop: [spec.admissionChecks, spec.admissionChecksStrategy.admissionChecks], is: [[]], reason: it is empty}
    - set: spec.admissionChecksStrategy.admissionChecks
      expression: 'item.spec.admissionChecks.distinct().map(name, {"name": name})'
      replaces: spec.admissionChecks
      wins: source
    - {drop: spec.admissionChecksStrategy, is: [{}], reason: v1beta2 rejects an empty one}
    - require: spec.admissionChecksStrategy.admissionChecks
      message: v1beta2 requires it
      hint: list the checks, or remove admissionChecksStrategy
    - manual: spec.admissionChecksStrategy.admissionChecks
      when: size(self.map(check, check.name).distinct()) < size(self)
      message: v1beta2 allows each check once
      hint: join the items that have the same name
    - cel: spec.admissionChecksStrategy.admissionChecks[*].onFlavors
      when: size(self.distinct()) < size(self)
      toHub: self.distinct()
    - manual: [spec.admissionChecksStrategy.admissionChecks, "spec.admissionChecksStrategy.admissionChecks[*].onFlavors"]
      when: size(self) > 64
      message: v1beta2 allows 64 items
      hint: shorten the list
    - {values: spec.flavorFungibility.whenCanBorrow, pairs: [[MayStopSearch, MayStopSearch], [Borrow, MayStopSearch]]}
    - {values: spec.flavorFungibility.whenCanPreempt, pairs: [[MayStopSearch, MayStopSearch], [Preempt, MayStopSearch]]}
    - manual: spec.admissionScope.admissionMode
      when: '!(self in ["UsageBasedAdmissionFairSharing", "NoAdmissionFairSharing"])'
      message: v1beta2 rejects a mode that it does not know
      hint: use NoAdmissionFairSharing, which is how it behaved, or UsageBasedAdmissionFairSharing
    - {drop: status.pendingWorkloadsStatus, reason: the visibility API now lists pending workloads}
    - {drop: status.fairSharing.admissionFairSharingStatus, reason: Kueue never filled it for this kind}
---
format: 3
pack: kueue
group: kueue.x-k8s.io
kind: LocalQueue
hub: v1beta2
versions:
  v1beta1:
    - {move: status.flavorUsage, to: status.flavorsUsage}
    - {drop: status.flavors, reason: Kueue no longer reports it}
---
format: 3
pack: kueue
group: kueue.x-k8s.io
kind: Cohort
hub: v1beta2
versions:
  v1beta1: &v1beta1
    - {drop: status.fairSharing.admissionFairSharingStatus, reason: Kueue never filled it for this kind}
  v1alpha1:
    - {move: spec.parent, to: spec.parentName}
    - *v1beta1
---
format: 3
pack: kueue
group: kueue.x-k8s.io
kind: AdmissionCheck
hub: v1beta2
versions:
  v1beta1:
    - {drop: spec.retryDelayMinutes, reason: Kueue ignores it}
    - {manual: spec.controllerName, when: size(self) == 0 || size(self) > 253, message: v1beta2 takes 1 to 253 characters, hint: name the controller}
---
format: 3
pack: kueue
group: kueue.x-k8s.io
kind: ResourceFlavor
hub: v1beta2
versions:
  v1beta1: []
---
format: 3
pack: kueue
group: kueue.x-k8s.io
kind: ProvisioningRequestConfig
hub: v1beta2
versions:
  v1beta1:
    - manual: spec.podSetUpdates.nodeSelector
      when: size(self.map(selector, selector.key).distinct()) < size(self)
      message: v1beta2 allows each key once
      hint: keep one item for each key
---
format: 3
pack: kueue
group: kueue.x-k8s.io
kind: Topology
hub: v1beta2
versions:
  v1beta1: []
  v1alpha1: []
---
format: 3
pack: kueue
group: kueue.x-k8s.io
kind: MultiKueueConfig
hub: v1beta2
versions:
  v1beta1: &v1beta1
    - {manual: "spec.clusters[*]", when: size(self) > 256, message: v1beta2 allows 256 characters, hint: name a MultiKueueCluster}
  v1alpha1: *v1beta1
---
format: 3
pack: kueue
group: kueue.x-k8s.io
kind: MultiKueueCluster
hub: v1beta2
versions:
  v1beta1: &v1beta1
    # v1beta1 requires kubeConfig, so a cluster that has a profile leaves its location empty.
    - {drop: spec.kubeConfig, when: 'self.?location.orValue("unset") == ""', reason: its location is empty}
    - manual: spec.clusterProfileRef
      when: has(item.spec.kubeConfig)
      message: v1beta2 takes a kubeConfig or a profile, but not both
      hint: remove one of them
    - {move: spec.kubeConfig, to: spec.clusterSource.kubeConfig}
    - {move: spec.clusterProfileRef, to: spec.clusterSource.clusterProfileRef}
    - {require: spec.clusterSource, message: v1beta2 requires it, hint: give kubeConfig a location}
  v1alpha1: *v1beta1

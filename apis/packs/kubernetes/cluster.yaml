format: 2
pack: kubernetes
group: flowcontrol.apiserver.k8s.io
kind: FlowSchema
hub: v1
lifecycle:
  v1alpha1: {introduced: "1.18", deprecated: "1.20", removed: "1.21"}
  v1beta1: {introduced: "1.20", deprecated: "1.23", removed: "1.26"}
  v1beta2: {introduced: "1.23", deprecated: "1.26", removed: "1.29"}
  v1beta3: {introduced: "1.26", deprecated: "1.29", removed: "1.32"}
  v1: {introduced: "1.29"}
versions: {v1alpha1: [], v1beta1: [], v1beta2: [], v1beta3: []}
---
format: 2
pack: kubernetes
group: flowcontrol.apiserver.k8s.io
kind: PriorityLevelConfiguration
hub: v1
lifecycle:
  v1alpha1: {introduced: "1.18", deprecated: "1.20", removed: "1.21"}
  v1beta1: {introduced: "1.20", deprecated: "1.23", removed: "1.26"}
  v1beta2: {introduced: "1.23", deprecated: "1.26", removed: "1.29"}
  v1beta3: {introduced: "1.26", deprecated: "1.29", removed: "1.32"}
  v1: {introduced: "1.29"}
versions:
  v1beta3: &v1beta3
    - manual: spec
      when: object.?metadata.?annotations[?"flowcontrol.k8s.io/v1beta3-preserve-zero-concurrency-shares"].hasValue()
      message: v1 refuses the annotation flowcontrol.k8s.io/v1beta3-preserve-zero-concurrency-shares
      hint: remove it and change the version by hand, writing any zero out; in v1 a zero needs no annotation
    # Zero stood for the default. In v1 it is zero.
    - {cel: spec.limited.nominalConcurrencyShares, when: self == 0, toHub: "30"}
  v1beta2: &v1beta2
    - {move: spec.limited.assuredConcurrencyShares, to: spec.limited.nominalConcurrencyShares}
    - *v1beta3
  v1beta1: *v1beta2
  v1alpha1: *v1beta2
---
format: 2
pack: kubernetes
group: events.k8s.io
kind: Event
hub: v1
lifecycle:
  v1beta1: {introduced: "1.8", deprecated: "1.22", removed: "1.25"}
  v1: {introduced: "1.19"}
versions:
  v1beta1:
    - {require: eventTime, message: v1 requires it, hint: "write it, with action, reason, reportingController and reportingInstance"}
    - {require: type, message: &types v1 takes only Normal and Warning, hint: choose one}
    - {manual: type, when: '!(self in ["Normal", "Warning"])', message: *types, hint: choose one}
    - manual: [deprecatedFirstTimestamp, deprecatedLastTimestamp, deprecatedCount, deprecatedSource]
      when: "!(self in [0, {}])"
      message: v1 refuses it in a new Event
      hint: use eventTime, series, reportingController and reportingInstance instead
    - {drop: series.state, reason: nothing reads it}
    - {require: [series.count, series.lastObservedTime], message: v1 requires it in a series, hint: "write it, or remove series"}
    - {manual: series.count, when: self < 2, message: in v1 a series has at least two events, hint: remove series}
---
format: 2
pack: kubernetes
group: coordination.k8s.io
kind: Lease
hub: v1
lifecycle:
  v1beta1: {introduced: "1.12", deprecated: "1.19", removed: "1.22"}
  v1: {introduced: "1.14"}
versions: {v1beta1: []}
---
format: 2
pack: kubernetes
group: coordination.k8s.io
kind: LeaseCandidate
hub: v1beta1
lifecycle:
  v1alpha1: {introduced: "1.31", removed: "1.32"}
  v1alpha2: {introduced: "1.32", deprecated: "1.35"}
  v1beta1: {introduced: "1.33", deprecated: "1.36"}
versions:
  v1alpha1:
    - {set: spec.strategy, expression: "item.spec.preferredStrategies[0]", replaces: spec.preferredStrategies, when: size(item.spec.preferredStrategies) == 1}
    - {manual: spec.preferredStrategies, message: a candidate now has one strategy, hint: keep one}
    - {require: spec.binaryVersion, message: later versions require it, hint: write the candidate's version}
  v1alpha2: []
---
format: 2
pack: kubernetes
group: scheduling.k8s.io
kind: PriorityClass
hub: v1
lifecycle:
  v1alpha1: {removed: "1.23"}
  v1beta1: {introduced: "1.11", deprecated: "1.14", removed: "1.22"}
  v1: {introduced: "1.14"}
versions: {v1alpha1: [], v1beta1: []}
---
format: 3
pack: kubernetes
group: scheduling.k8s.io
kind: Workload
hub: v1beta1
lifecycle:
  v1alpha1: {introduced: "1.35", removed: "1.36"}
  v1alpha2: {introduced: "1.36", removed: "1.37"}
  v1alpha3: {introduced: "1.37"}
  v1beta1: {introduced: "1.37"}
versions:
  v1alpha2: &v1alpha2
    - manual: spec.podGroupTemplates[*].disruptionMode
      stillValid: true
      message: the mode is now an object
      hint: "change the version by hand, and write {single: {}} for Pod or {all: {}} for PodGroup"
  v1alpha1:
    - {manual: spec.podGroups, message: pod groups are now objects of their own, hint: "rewrite it with spec.podGroupTemplates, and make a PodGroup for each group of pods"}
    - *v1alpha2
  v1alpha3: []
---
format: 3
pack: kubernetes
group: scheduling.k8s.io
kind: PodGroup
hub: v1beta1
lifecycle:
  v1alpha2: {introduced: "1.36", removed: "1.37"}
  v1alpha3: {introduced: "1.37"}
  v1beta1: {introduced: "1.37"}
versions:
  v1alpha2:
    - {manual: spec.podGroupTemplateRef, message: spec.workloadRef takes its place, hint: "change the version by hand, and name the Workload and its template there"}
    - manual: spec.disruptionMode
      stillValid: true
      message: the mode is now an object
      hint: "change the version by hand, and write {single: {}} for Pod or {all: {}} for PodGroup"
  v1alpha3: []
---
format: 2
pack: kubernetes
group: node.k8s.io
kind: RuntimeClass
hub: v1
lifecycle:
  v1alpha1: {introduced: "1.12", removed: "1.24"}
  v1beta1: {introduced: "1.13", deprecated: "1.22", removed: "1.25"}
  v1: {introduced: "1.20"}
versions:
  v1alpha1:
    - {require: spec.runtimeHandler, message: v1 requires it as handler, hint: name a handler that the nodes' container runtime has}
    - {move: spec.runtimeHandler, to: handler}
    - {move: spec.overhead, to: overhead}
    - {move: spec.scheduling, to: scheduling}
  v1beta1: []
---
format: 2
pack: kubernetes
group: storagemigration.k8s.io
kind: StorageVersionMigration
hub: v1
lifecycle:
  v1alpha1: {introduced: "1.30", deprecated: "1.33", removed: "1.35"}
  v1beta1: {introduced: "1.35", deprecated: "1.37"}
  v1: {introduced: "1.37"}
versions:
  v1alpha1:
    - {drop: spec.resource.version, reason: the controller now chooses the version}
    - {drop: spec.continueToken, reason: the controller keeps its own place}
    - {move: "status.conditions[*].lastUpdateTime", to: "status.conditions[*].lastTransitionTime"}
  v1beta1: []
---
format: 2
pack: kubernetes
group: auditregistration.k8s.io
kind: AuditSink
hub: v1alpha1
lifecycle:
  v1alpha1: {introduced: "1.13", removed: "1.19"}
versions: {}
removal:
  message: AuditSink has no successor
  hint: give the webhook to kube-apiserver with --audit-webhook-config-file

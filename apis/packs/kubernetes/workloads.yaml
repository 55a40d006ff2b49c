format: 3
pack: kubernetes
group: apps
kind: Deployment
hub: v1
lifecycle:
  extensions/v1beta1: {deprecated: "1.8", removed: "1.16"}
  v1beta1: {deprecated: "1.8", removed: "1.16"}
  v1beta2: {introduced: "1.8", deprecated: "1.9", removed: "1.16"}
  v1: {introduced: "1.9"}
definitions:
  - &common
    - use: templateLabels
    - manual: spec.rollbackTo
      message: v1 cannot ask for a rollback in the spec
      hint: remove it, and write the pod template that you want or run kubectl rollout undo
    - {drop: spec.rollbackTo, is: [null], reason: it asks for nothing}
versions:
  extensions/v1beta1:
    - *common
    - question: defaults
      answers:
        old:
          - {default: spec.progressDeadlineSeconds, value: 2147483647, reason: "that means no deadline, and v1 defaults to 600"}
          - {default: spec.revisionHistoryLimit, value: 2147483647, reason: "that keeps every revision, and v1 defaults to 10"}
          - {default: spec.strategy, value: {rollingUpdate: {maxSurge: 1, maxUnavailable: 1}}, reason: v1 defaults both to 25%}
          - default: spec.strategy.rollingUpdate
            value: {maxSurge: 1, maxUnavailable: 1}
            when: object.spec.strategy.?type.orValue("") != "Recreate"
            reason: v1 defaults both to 25%
          - {default: [spec.strategy.rollingUpdate.maxSurge, spec.strategy.rollingUpdate.maxUnavailable], value: 1, reason: v1 defaults to 25%}
  v1beta1:
    - *common
    - question: defaults
      answers:
        old:
          - {default: spec.revisionHistoryLimit, value: 2, reason: v1 defaults to 10}
  v1beta2: []
---
format: 3
pack: kubernetes
group: apps
kind: DaemonSet
hub: v1
lifecycle:
  extensions/v1beta1: {deprecated: "1.8", removed: "1.16"}
  v1beta2: {introduced: "1.8", deprecated: "1.9", removed: "1.16"}
  v1: {introduced: "1.9"}
versions:
  extensions/v1beta1:
    - use: templateLabels
    - use: onDelete
    - {drop: spec.templateGeneration, reason: the API server keeps this count itself}
  v1beta2: []
---
format: 3
pack: kubernetes
group: apps
kind: StatefulSet
hub: v1
lifecycle:
  v1beta1: {deprecated: "1.8", removed: "1.16"}
  v1beta2: {introduced: "1.8", deprecated: "1.9", removed: "1.16"}
  v1: {introduced: "1.9"}
versions:
  v1beta1:
    - use: templateLabels
    - use: onDelete
  v1beta2: []
---
format: 3
pack: kubernetes
group: apps
kind: ReplicaSet
hub: v1
lifecycle:
  extensions/v1beta1: {deprecated: "1.8", removed: "1.16"}
  v1beta2: {introduced: "1.8", deprecated: "1.9", removed: "1.16"}
  v1: {introduced: "1.9"}
versions:
  extensions/v1beta1:
    - use: templateLabels
  v1beta2: []
---
format: 3
pack: kubernetes
group: apps
kind: ControllerRevision
hub: v1
lifecycle:
  v1beta1: {deprecated: "1.8", removed: "1.16"}
  v1beta2: {introduced: "1.8", deprecated: "1.9", removed: "1.16"}
  v1: {introduced: "1.9"}
versions: {v1beta1: [], v1beta2: []}
---
format: 3
pack: kubernetes
group: batch
kind: CronJob
hub: v1
lifecycle:
  v2alpha1: {removed: "1.21"}
  v1beta1: {introduced: "1.8", deprecated: "1.21", removed: "1.25"}
  v1: {introduced: "1.21"}
versions:
  v2alpha1:
    - question: defaults
      answers:
        old:
          - default: [spec.successfulJobsHistoryLimit, spec.failedJobsHistoryLimit]
            value: 2147483647
            reason: v2alpha1 kept every finished Job
  v1beta1: []
---
format: 3
pack: kubernetes
group: policy
kind: PodDisruptionBudget
hub: v1
lifecycle:
  v1beta1: {deprecated: "1.21", removed: "1.25"}
  v1: {introduced: "1.21"}
versions:
  v1beta1:
    # The API server shows an empty v1beta1 selector in v1 with this same expression.
    - {drop: spec.selector.matchExpressions, is: [[]], when: &unlabelled "object.spec.selector.?matchLabels.orValue(null) in [null, {}]", reason: it is empty}
    - default: spec.selector.matchExpressions
      value: [{key: pdb.kubernetes.io/deprecated-v1beta1-empty-selector-match, operator: Exists}]
      when: *unlabelled
      reason: an empty selector matched no pod, and in v1 would match every pod
---
format: 3
pack: kubernetes
group: policy
kind: PodSecurityPolicy
hub: v1beta1
lifecycle:
  extensions/v1beta1: {deprecated: "1.11", removed: "1.16"}
  v1beta1: {introduced: "1.10", deprecated: "1.21", removed: "1.25"}
versions: {extensions/v1beta1: []}
removal:
  message: PodSecurityPolicy has no successor
  hint: label each namespace for Pod Security Admission, or use an admission policy, and then delete this; see https://kubernetes.io/docs/tasks/configure-pod-container/migrate-from-psp/
---
format: 3
pack: kubernetes
group: settings.k8s.io
kind: PodPreset
hub: v1alpha1
lifecycle:
  v1alpha1: {removed: "1.20"}
versions: {}
removal:
  message: PodPreset has no successor
  hint: put its variables and volumes in the pod templates, or add them with a mutating webhook

name: a Deployment keeps the defaults of extensions
input:
  apiVersion: extensions/v1beta1
  kind: Deployment
  metadata: {name: a}
  spec:
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
output:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: a}
  spec:
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
    selector: {matchLabels: {app: a}}
    progressDeadlineSeconds: 2147483647
    revisionHistoryLimit: 2147483647
    strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 1}}
findings:
  - warning default-changed spec.progressDeadlineSeconds
  - warning default-changed spec.revisionHistoryLimit
  - warning default-changed spec.selector
  - warning default-changed spec.strategy
---
name: a rolling update with no numbers
input:
  apiVersion: extensions/v1beta1
  kind: Deployment
  metadata: {name: a}
  spec:
    progressDeadlineSeconds: 60
    revisionHistoryLimit: 3
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
    strategy: {type: RollingUpdate}
    rollbackTo: null
output:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: a}
  spec:
    progressDeadlineSeconds: 60
    revisionHistoryLimit: 3
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
    strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 1}}
findings:
  - warning default-changed spec.strategy.rollingUpdate
  - warning retired-field spec.rollbackTo
---
name: a rolling update with no surge
input:
  apiVersion: extensions/v1beta1
  kind: Deployment
  metadata: {name: a}
  spec:
    progressDeadlineSeconds: 60
    revisionHistoryLimit: 3
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
    strategy: {rollingUpdate: {maxUnavailable: 0}}
output:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: a}
  spec:
    progressDeadlineSeconds: 60
    revisionHistoryLimit: 3
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
    strategy: {rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}
findings:
  - warning default-changed spec.strategy.rollingUpdate.maxSurge
---
name: a rolling update with only a surge
input:
  apiVersion: extensions/v1beta1
  kind: Deployment
  metadata: {name: a}
  spec:
    progressDeadlineSeconds: 60
    revisionHistoryLimit: 3
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
    strategy: {rollingUpdate: {maxSurge: 50%}}
output:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: a}
  spec:
    progressDeadlineSeconds: 60
    revisionHistoryLimit: 3
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
    strategy: {rollingUpdate: {maxSurge: 50%, maxUnavailable: 1}}
findings:
  - warning default-changed spec.strategy.rollingUpdate.maxUnavailable
---
name: Recreate gets no rolling update
input:
  apiVersion: extensions/v1beta1
  kind: Deployment
  metadata: {name: a}
  spec:
    progressDeadlineSeconds: 60
    revisionHistoryLimit: 3
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
    strategy: {type: Recreate}
output:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: a}
  spec:
    progressDeadlineSeconds: 60
    revisionHistoryLimit: 3
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
    strategy: {type: Recreate}
---
name: a Deployment of apps v1beta1 kept two revisions
input:
  apiVersion: apps/v1beta1
  kind: Deployment
  metadata: {name: a}
  spec:
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
    rollbackTo: null
output:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: a}
  spec:
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
    selector: {matchLabels: {app: a}}
    revisionHistoryLimit: 2
findings:
  - warning default-changed spec.revisionHistoryLimit
  - warning default-changed spec.selector
  - warning retired-field spec.rollbackTo
---
name: a rollback, and nothing to select, in extensions/v1beta1
input:
  apiVersion: extensions/v1beta1
  kind: Deployment
  metadata: {name: a}
  spec:
    template: {spec: {containers: [{name: a, image: a}]}}
    rollbackTo: {revision: 2}
findings:
  - error manual-step spec.selector
  - error manual-step spec.rollbackTo
---
name: a rollback, and nothing to select, in apps/v1beta1
input:
  apiVersion: apps/v1beta1
  kind: Deployment
  metadata: {name: a}
  spec:
    template: {spec: {containers: [{name: a, image: a}]}}
    rollbackTo: {revision: 2}
findings:
  - error manual-step spec.selector
  - error manual-step spec.rollbackTo
---
name: a DaemonSet was updated on delete
input:
  apiVersion: extensions/v1beta1
  kind: DaemonSet
  metadata: {name: a}
  spec:
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
    templateGeneration: 4
output:
  apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: a}
  spec:
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
    selector: {matchLabels: {app: a}}
    updateStrategy: {type: OnDelete}
findings:
  - warning default-changed spec.selector
  - warning default-changed spec.updateStrategy
  - warning retired-field spec.templateGeneration
---
name: a DaemonSet with an empty strategy
input:
  apiVersion: extensions/v1beta1
  kind: DaemonSet
  metadata: {name: a}
  spec:
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
    updateStrategy: {type: ""}
output:
  apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: a}
  spec:
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
    updateStrategy: {type: OnDelete}
findings:
  - warning default-changed spec.updateStrategy.type
  - warning retired-field spec.updateStrategy.type
---
name: a DaemonSet keeps its rolling update
input:
  apiVersion: extensions/v1beta1
  kind: DaemonSet
  metadata: {name: a}
  spec:
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
    updateStrategy: {type: RollingUpdate}
output:
  apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: a}
  spec:
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
    updateStrategy: {type: RollingUpdate}
---
name: a DaemonSet with nothing to select
input:
  apiVersion: extensions/v1beta1
  kind: DaemonSet
  metadata: {name: a}
  spec:
    template: {spec: {containers: [{name: a, image: a}]}}
    updateStrategy: {type: OnDelete}
findings:
  - error manual-step spec.selector
---
name: a StatefulSet was updated on delete
input:
  apiVersion: apps/v1beta1
  kind: StatefulSet
  metadata: {name: a}
  spec:
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
output:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: a}
  spec:
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
    selector: {matchLabels: {app: a}}
    updateStrategy: {type: OnDelete}
findings:
  - warning default-changed spec.selector
  - warning default-changed spec.updateStrategy
---
name: a StatefulSet with an empty strategy
input:
  apiVersion: apps/v1beta1
  kind: StatefulSet
  metadata: {name: a}
  spec:
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
    updateStrategy: {type: ""}
output:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: a}
  spec:
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
    updateStrategy: {type: OnDelete}
findings:
  - warning default-changed spec.updateStrategy.type
  - warning retired-field spec.updateStrategy.type
---
name: a StatefulSet keeps its rolling update
input:
  apiVersion: apps/v1beta1
  kind: StatefulSet
  metadata: {name: a}
  spec:
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
    updateStrategy: {type: RollingUpdate}
output:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: a}
  spec:
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
    updateStrategy: {type: RollingUpdate}
---
name: a StatefulSet with nothing to select
input:
  apiVersion: apps/v1beta1
  kind: StatefulSet
  metadata: {name: a}
  spec:
    template: {spec: {containers: [{name: a, image: a}]}}
    updateStrategy: {type: OnDelete}
findings:
  - error manual-step spec.selector
---
name: a ReplicaSet selects its template
input:
  apiVersion: extensions/v1beta1
  kind: ReplicaSet
  metadata: {name: a}
  spec:
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
output:
  apiVersion: apps/v1
  kind: ReplicaSet
  metadata: {name: a}
  spec:
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
    selector: {matchLabels: {app: a}}
findings:
  - warning default-changed spec.selector
---
name: a ReplicaSet with nothing to select
input:
  apiVersion: extensions/v1beta1
  kind: ReplicaSet
  metadata: {name: a}
  spec:
    template: {spec: {containers: [{name: a, image: a}]}}
findings:
  - error manual-step spec.selector
---
name: a Deployment of v1beta2 is relabelled
input:
  apiVersion: apps/v1beta2
  kind: Deployment
  metadata: {name: a}
  spec:
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
output:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: a}
  spec:
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
---
name: a DaemonSet of v1beta2 is relabelled
input:
  apiVersion: apps/v1beta2
  kind: DaemonSet
  metadata: {name: a}
  spec:
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
output:
  apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: a}
  spec:
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
---
name: a StatefulSet of v1beta2 is relabelled
input:
  apiVersion: apps/v1beta2
  kind: StatefulSet
  metadata: {name: a}
  spec:
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
output:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: a}
  spec:
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
---
name: a ReplicaSet of v1beta2 is relabelled
input:
  apiVersion: apps/v1beta2
  kind: ReplicaSet
  metadata: {name: a}
  spec:
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
output:
  apiVersion: apps/v1
  kind: ReplicaSet
  metadata: {name: a}
  spec:
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
---
name: a ControllerRevision is relabelled
input:
  apiVersion: apps/v1beta1
  kind: ControllerRevision
  metadata: {name: a}
  revision: 1
  data: {a: b}
output:
  apiVersion: apps/v1
  kind: ControllerRevision
  metadata: {name: a}
  revision: 1
  data: {a: b}
---
name: a CronJob is relabelled
input:
  apiVersion: batch/v1beta1
  kind: CronJob
  metadata: {name: a}
  spec:
    schedule: 0 * * * *
    jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}
output:
  apiVersion: batch/v1
  kind: CronJob
  metadata: {name: a}
  spec:
    schedule: 0 * * * *
    jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}
---
name: an alpha CronJob kept every Job
input:
  apiVersion: batch/v2alpha1
  kind: CronJob
  metadata: {name: a}
  spec:
    schedule: 0 * * * *
    jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}
output:
  apiVersion: batch/v1
  kind: CronJob
  metadata: {name: a}
  spec:
    schedule: 0 * * * *
    jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}
    successfulJobsHistoryLimit: 2147483647
    failedJobsHistoryLimit: 2147483647
findings:
  - warning default-changed spec.failedJobsHistoryLimit
  - warning default-changed spec.successfulJobsHistoryLimit
---
name: an empty selector still matches no pod
input:
  apiVersion: policy/v1beta1
  kind: PodDisruptionBudget
  metadata: {name: a}
  spec:
    minAvailable: 1
    selector: {}
output:
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: a}
  spec:
    minAvailable: 1
    selector: {matchExpressions: [{key: pdb.kubernetes.io/deprecated-v1beta1-empty-selector-match, operator: Exists}]}
findings:
  - warning default-changed spec.selector.matchExpressions
---
name: a selector with empty parts is empty
input:
  apiVersion: policy/v1beta1
  kind: PodDisruptionBudget
  metadata: {name: a}
  spec:
    minAvailable: 1
    selector: {matchLabels: null, matchExpressions: []}
output:
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: a}
  spec:
    minAvailable: 1
    selector: {matchLabels: null, matchExpressions: [{key: pdb.kubernetes.io/deprecated-v1beta1-empty-selector-match, operator: Exists}]}
findings:
  - warning default-changed spec.selector.matchExpressions
  - warning retired-field spec.selector.matchExpressions
---
name: a selector of labels stays
input:
  apiVersion: policy/v1beta1
  kind: PodDisruptionBudget
  metadata: {name: a}
  spec:
    minAvailable: 1
    selector: {matchLabels: {app: a}}
output:
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: a}
  spec:
    minAvailable: 1
    selector: {matchLabels: {app: a}}
---
name: a selector of expressions stays
input:
  apiVersion: policy/v1beta1
  kind: PodDisruptionBudget
  metadata: {name: a}
  spec:
    minAvailable: 1
    selector: {matchExpressions: [{key: app, operator: Exists}]}
output:
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: a}
  spec:
    minAvailable: 1
    selector: {matchExpressions: [{key: app, operator: Exists}]}
---
name: no selector matches no pod in either version
input:
  apiVersion: policy/v1beta1
  kind: PodDisruptionBudget
  metadata: {name: a}
  spec:
    minAvailable: 1
output:
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: a}
  spec:
    minAvailable: 1
---
name: a PodSecurityPolicy leaves extensions
for: "1.16"
input:
  apiVersion: extensions/v1beta1
  kind: PodSecurityPolicy
  metadata: {name: a}
  spec:
    seLinux: {rule: RunAsAny}
    runAsUser: {rule: RunAsAny}
    supplementalGroups: {rule: RunAsAny}
    fsGroup: {rule: RunAsAny}
output:
  apiVersion: policy/v1beta1
  kind: PodSecurityPolicy
  metadata: {name: a}
  spec:
    seLinux: {rule: RunAsAny}
    runAsUser: {rule: RunAsAny}
    supplementalGroups: {rule: RunAsAny}
    fsGroup: {rule: RunAsAny}
---
name: PodSecurityPolicy has no successor
for: "1.25"
input:
  apiVersion: policy/v1beta1
  kind: PodSecurityPolicy
  metadata: {name: a}
  spec:
    seLinux: {rule: RunAsAny}
    runAsUser: {rule: RunAsAny}
    supplementalGroups: {rule: RunAsAny}
    fsGroup: {rule: RunAsAny}
findings:
  - error manual-step apiVersion
---
name: a workload gets its template's labels
answers: [kubernetes/workload-labels=copy]
input:
  apiVersion: extensions/v1beta1
  kind: ReplicaSet
  metadata: {name: a}
  spec: &spec
    selector: {matchLabels: {app: a}}
    template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
output: {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: a, labels: {app: a}}, spec: *spec}
findings: [warning default-changed metadata.labels]

# `crdshift migrate --for` as a Job, with the minimum permissions for Flux. For another target, change the names.
# A pod that is stopped is replaced, and the new pod continues the migration. For shards, see indexed-job.yaml.
# --rewrite and --set-storage need a volume for --backup. The chart provides one, and a Job that restores it.
---
# The Jobs have a namespace of their own, so that `kubectl delete -f` on this file cannot delete the webhook.
apiVersion: v1
kind: Namespace
metadata:
  name: crdshift-migrate
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: crdshift-upgrade, namespace: crdshift-migrate}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: crdshift-upgrade}
rules:
  # An object of any kind may have an ownerReference. This rule also exposes every Secret, so delete the binding afterwards.
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [list]
  - nonResourceURLs: [/metrics] # to warn of clients that still call a deprecated version
    verbs: [get]
  # --set-storage also needs patch on these.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get]
  - apiGroups: [apiextensions.k8s.io] # the checkpoint, and storedVersions
    resources: [customresourcedefinitions/status]
    resourceNames:
      - alerts.notification.toolkit.fluxcd.io
      - buckets.source.toolkit.fluxcd.io
      - gitrepositories.source.toolkit.fluxcd.io
      - helmcharts.source.toolkit.fluxcd.io
      - helmreleases.helm.toolkit.fluxcd.io
      - helmrepositories.source.toolkit.fluxcd.io
      - imagepolicies.image.toolkit.fluxcd.io
      - imagerepositories.image.toolkit.fluxcd.io
      - imageupdateautomations.image.toolkit.fluxcd.io
      - kustomizations.kustomize.toolkit.fluxcd.io
      - ocirepositories.source.toolkit.fluxcd.io
      - providers.notification.toolkit.fluxcd.io
      - receivers.notification.toolkit.fluxcd.io
    verbs: [patch]
  # --rewrite also needs update on these.
  - apiGroups: [helm.toolkit.fluxcd.io, image.toolkit.fluxcd.io, kustomize.toolkit.fluxcd.io, notification.toolkit.fluxcd.io, source.toolkit.fluxcd.io]
    resources: ["*"]
    verbs: [get, patch]
  - apiGroups: [""] # Helm's releases
    resources: [secrets]
    verbs: [get, create, patch]
  - apiGroups: [""] # the kinds in which `crdshift status --cluster` finds an old ownerReference
    resources: [configmaps]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: crdshift-upgrade}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: crdshift-upgrade}
subjects:
  - {kind: ServiceAccount, name: crdshift-upgrade, namespace: crdshift-migrate}
---
apiVersion: batch/v1
kind: Job
metadata: {name: crdshift-upgrade, namespace: crdshift-migrate}
spec:
  backoffLimit: 6
  podFailurePolicy:
    rules:
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
      # The log lists what still blocks the upgrade. Running again would not change that.
      - {action: FailJob, onExitCodes: {operator: In, values: [1]}}
  template:
    spec:
      serviceAccountName: crdshift-upgrade
      restartPolicy: Never
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: crdshift
          image: crdshift:0.1.0
          args: [migrate, --for=flux@2.7]
          resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 1Gi}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}

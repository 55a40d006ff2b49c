# docs/install.md describes the chart's uses, with examples.

# Build the image from the Dockerfile, and push it where the cluster can pull it.
image:
  repository: crdshift
  tag: "" # the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: []

crds:
  # Your CRDs, by file name, as in: --set-file 'crds.files.widgets\.yaml=crd.yaml'
  # The release installs and upgrades them, and points them at the webhook. An uninstall keeps them.
  files: {}
  # CRDs that something else installs, such as widgets.example.org.
  # The webhook converts those in files and names. If both are empty, it converts the Spark operator's.
  names: []
  # Also install the built-in CRDs among them: the Spark operator's and KUDO's.
  install: false
  # The storage version of the CRDs that the release installs. By default each keeps its own.
  storageVersion: ""

# Your rules files, by name, as in: --set-file 'rules.widget\.yaml=rules.yaml'
rules: {}
# Answers to the questions that a pack asks, such as flux/pruned-fields: drop.
answers: {}

# These apply to the webhook's pods and to the Job's.
podLabels: {}
podAnnotations: {}
# Merged over the restricted Pod Security level. No user ID is set, so the image's or the platform's is used.
podSecurityContext: {}
affinity: {}
nodeSelector: {}
tolerations: []
priorityClassName: ""

webhook:
  enabled: true
  # Packs whose rules the webhook uses, such as [kueue], in place of an operator's own webhook. List their CRDs in crds.names.
  for: []
  # Reject a write whose values cannot be converted.
  validation:
    enabled: true
    # With Ignore, an outage of the webhook blocks no write.
    failurePolicy: Ignore
  # More rules for the webhook's ClusterRole.
  extraRules: []

# The webhook's pods.
replicas: 2
extraArgs: []
resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {memory: 768Mi}

certificates:
  # own: the webhook keeps a CA in a Secret, and sets the caBundle.
  # cert-manager: cert-manager issues the certificate, and sets the caBundle.
  # secret: you provide both.
  mode: own
  # For cert-manager. By default the chart makes a CA and an Issuer.
  issuerRef: {}
  # For secret: a kubernetes.io/tls Secret, and its CA as PEM.
  secretName: ""
  caBundle: ""
  # A ConfigMap whose ca.crt must have signed each caller's certificate. The API server must be set up to present one.
  clientCAConfigMap: ""

# Limits what can reach the webhook's pods. Each list holds NetworkPolicy peers, and an empty one allows every source.
networkPolicy:
  enabled: false
  # The API server, usually as an ipBlock.
  webhookFrom: []
  metricsFrom: []

# For the Prometheus operator.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 30s

migration:
  # Run crdshift migrate as a Job, again whenever the release or its values change.
  enabled: false
  # The releases to prepare the cluster for, such as [flux@2.7]. With no target, the Job migrates the objects of crds to their storage version.
  for: []
  # A target that has no pack: the CRDs of the next release, by file name. They are read, and not installed.
  forFiles: {}
  setStorage: false
  rewrite: false
  # none: the Job is an ordinary resource of the release.
  # helm: it is a pre-upgrade hook. argocd: it is an Argo CD hook that runs before the rest is synced.
  hook: none
  shards: 1
  backup:
    # The chart makes a PersistentVolumeClaim, and an uninstall keeps it. With several shards it is ReadWriteMany.
    enabled: true
    size: 1Gi
    storageClassName: ""
  # A PersistentVolumeClaim of your own, in place of that one.
  backupClaim: ""
  # The API groups whose objects the Job may write. Those of built-in packs and of forFiles are known.
  apiGroups: []
  # More rules for the Job's ClusterRole. If a permission is missing, the Job's log gives the rule to add.
  extraRules: []
  extraArgs: []
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 1Gi}

restore:
  # Run crdshift restore in place of the migration, on the backup that the same migration values made.
  enabled: false
  # Restore only a part of that backup, such as widgets.example.org/team-a.
  path: ""
  extraArgs: []

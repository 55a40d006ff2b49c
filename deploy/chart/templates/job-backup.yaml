{{- if and (include "crdshift.hasJob" .) (include "crdshift.makesClaim" .) }}
{{- $name := include "crdshift.claim" . }}
{{- $migration := .Values.migration }}
{{- /* Helm creates a hook at every upgrade, so the claim is one only until it exists. */}}
{{- if not (and (eq $migration.hook "helm") (lookup "v1" "PersistentVolumeClaim" .Release.Namespace $name)) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "crdshift.labels" (list . "migrate") | nindent 4 }}
    {{- if eq $migration.hook "helm" }}
    app.kubernetes.io/managed-by: Helm
    {{- end }}
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    {{- if eq $migration.hook "helm" }}
    helm.sh/hook: pre-upgrade
    helm.sh/hook-weight: "-2"
    # The default policy would delete the claim before each run. This one is about the claim's own creation.
    helm.sh/hook-delete-policy: hook-failed
    # Argo CD runs Helm's hooks without lookup, and would delete the claim after a failed sync.
    argocd.argoproj.io/hook: Skip
    # These let the release adopt the claim if it stops being a hook.
    meta.helm.sh/release-name: {{ quote .Release.Name }}
    meta.helm.sh/release-namespace: {{ quote .Release.Namespace }}
    {{- else if eq $migration.hook "argocd" }}
    # In the Job's own wave, since a claim may stay pending until a pod uses it.
    argocd.argoproj.io/sync-wave: "-100"
    {{- end }}
spec:
  accessModes: [{{ ternary "ReadWriteMany" "ReadWriteOnce" (gt (int $migration.shards) 1) }}]
  {{- with $migration.backup.storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ quote $migration.backup.size }}}
{{- end }}
{{- end }}

{{- if include "crdshift.hasJob" . }}
{{- $name := printf "%s-migrate" (include "crdshift.name" .) }}
{{- $migrate := list . "migrate" }}
{{- $migration := .Values.migration }}
{{- $restores := .Values.restore.enabled }}
{{- $shards := ternary 1 (int $migration.shards) $restores }}
{{- $claim := include "crdshift.claim" . }}
{{- $configMaps := dict "rules" .Values.rules "targets" (ternary dict $migration.forFiles $restores) }}
{{- if and $restores (not $claim) }}
{{- fail "restore.enabled needs the backup; set migration.backup.enabled=true or migration.backupClaim" }}
{{- else if and (or $migration.setStorage $migration.rewrite) (not (include "crdshift.hasTarget" .)) }}
{{- fail "migration.setStorage and migration.rewrite need a target in migration.for or migration.forFiles" }}
{{- end }}

{{- /* A new volume belongs to root, so the pod needs a group that may write to it. OpenShift assigns one, and refuses any other. */}}
{{- $security := dict }}
{{- if and $claim (not (.Capabilities.APIVersions.Has "security.openshift.io/v1")) }}
{{- $security = dict "fsGroup" 65532 "fsGroupChangePolicy" "OnRootMismatch" }}
{{- end }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- $job := printf "%s-%s" (include "crdshift.name" .) (ternary "restore" "migrate" $restores) }}
  {{- if eq $migration.hook "none" }}
  {{- /* A Job cannot be changed, and under helm template the revision is always 1. A restore must not run again at each revision. */}}
  name: {{ $job }}-{{ list (ternary 0 .Release.Revision $restores) .Chart.Version .Values | toJson | sha256sum | trunc 6 }}
  {{- else }}
  name: {{ $job }}
  annotations:
    {{- include "crdshift.hook" (list . "job") | nindent 4 }}
  {{- end }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "crdshift.labels" $migrate | nindent 4 }}
spec:
  completionMode: Indexed
  completions: {{ $shards }}
  parallelism: {{ $shards }}
  backoffLimitPerIndex: 6
  podFailurePolicy:
    rules:
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
      # The log lists what could not be migrated. Running again would not change that.
      - {action: FailIndex, onExitCodes: {operator: In, values: [1]}}
  template:
    metadata:
      labels:
        {{- include "crdshift.podLabels" $migrate | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      {{- include "crdshift.pod" (list . $security) | nindent 6 }}
      serviceAccountName: {{ $name }}
      restartPolicy: Never
      containers:
        - {{- include "crdshift.container" . | nindent 10 }}
          args:
            {{- if $restores }}
            - restore
            {{- else }}
            - migrate
            - --shard=$(JOB_COMPLETION_INDEX)/{{ $shards }}
            - {{ if $claim }}{{ printf "--backup=%s" (include "crdshift.backupDir" .) | quote }}{{ else }}--no-backup{{ end }}
            {{- end }}
            {{- if .Values.rules }}
            - --rules=/rules
            {{- end }}

            {{- if $restores }}
            {{- range append .Values.restore.extraArgs (printf "%s/%s" (include "crdshift.backupDir" .) .Values.restore.path | clean) }}
            - {{ quote . }}
            {{- end }}
            {{- else if include "crdshift.hasTarget" . }}
            {{- range $migration.for }}
            - {{ printf "--for=%s" . | quote }}
            {{- end }}
            {{- range $file, $_ := $migration.forFiles }}
            - {{ printf "--for=/targets/%s" $file | quote }}
            {{- end }}
            {{- range $id, $value := .Values.answers }}
            - {{ printf "--answer=%s=%s" $id $value | quote }}
            {{- end }}
            {{- if $migration.setStorage }}
            - --set-storage
            {{- end }}
            {{- if $migration.rewrite }}
            - --rewrite
            {{- end }}
            {{- if eq $migration.hook "helm" }}
            - {{ printf "--helm-release=%s/%s" .Release.Namespace .Release.Name | quote }}
            {{- else if eq $migration.hook "argocd" }}
            - --ignore=nothing-matched {{- /* Argo CD also runs the hook before the first install. */}}
            {{- end }}
            {{- range $migration.extraArgs }}
            - {{ quote . }}
            {{- end }}
            {{- else }}
            {{- range concat $migration.extraArgs (include "crdshift.crdNames" . | fromJsonArray) }}
            - {{ quote . }}
            {{- end }}
            {{- end }}
          env:
            - name: GOMEMLIMIT
              valueFrom: {resourceFieldRef: {resource: limits.memory}}
          resources: {{ toJson $migration.resources }}
          volumeMounts:
            {{- if $claim }}
            - {name: backup, mountPath: /backup}
            {{- end }}
            {{- range $folder, $files := $configMaps }}
            {{- if $files }}
            - {name: {{ $folder }}, mountPath: /{{ $folder }}, readOnly: true}
            {{- end }}
            {{- end }}
      volumes:
        {{- if $claim }}
        - {name: backup, persistentVolumeClaim: {claimName: {{ quote $claim }}}}
        {{- end }}
        {{- range $folder, $files := $configMaps }}
        {{- if $files }}
        - {name: {{ $folder }}, configMap: {name: {{ $name }}-{{ $folder }}}}
        {{- end }}
        {{- end }}

{{- /* The Job has its own copy of the rules, since a hook runs before the webhook's is updated. */}}
{{- range $folder, $files := $configMaps }}
{{- if $files }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- set (include "crdshift.metadata" $migrate | fromYaml) "name" (printf "%s-%s" $name $folder) | toYaml | nindent 2 }}
  namespace: {{ $.Release.Namespace | quote }}
data: {{ toJson $files }}
{{- end }}
{{- end }}
{{- end }}

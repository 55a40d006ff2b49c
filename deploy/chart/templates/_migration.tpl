{{/* These give "true" or nothing. */}}
{{- define "crdshift.hasJob" -}}
{{- if or .Values.migration.enabled .Values.restore.enabled }}true{{ end }}
{{- end }}

{{- define "crdshift.hasTarget" -}}
{{- if or .Values.migration.for .Values.migration.forFiles }}true{{ end }}
{{- end }}

{{- define "crdshift.makesClaim" -}}
{{- if and .Values.migration.backup.enabled (not .Values.migration.backupClaim) }}true{{ end }}
{{- end }}

{{/* The name of the backup's PersistentVolumeClaim, or nothing. */}}
{{- define "crdshift.claim" -}}
{{- if include "crdshift.makesClaim" . }}{{ include "crdshift.name" . }}-backup{{ else }}{{ .Values.migration.backupClaim }}{{ end }}
{{- end }}

{{/* Each target has a folder of its own, so that a restore undoes one upgrade and not all the earlier ones too. */}}
{{- define "crdshift.backupDir" -}}
{{- $parts := list }}
{{- range .Values.migration.for | sortAlpha }}
{{- $parts = append $parts (ternary (sha256sum . | trunc 8) (replace "@" "-" .) (contains "/" .)) }}
{{- end }}
{{- with .Values.migration.forFiles }}{{ $parts = append $parts (toJson . | sha256sum | trunc 8) }}{{ end -}}
/backup{{ with $parts }}/for-{{ join "_" . | trunc 200 }}{{ end }}
{{- end }}

{{/* A JSON array of the API groups whose objects a migration to the target writes. */}}
{{- define "crdshift.targetGroups" -}}
{{- $packs := .Files.Get "packs.yaml" | fromYaml }}
{{- $groups := .Values.migration.apiGroups }}
{{- range .Values.migration.for }}
{{- $pack := splitList "@" . | first }}
{{- if hasKey $packs $pack }}
{{- $groups = concat $groups (get $packs $pack) }}
{{- else if not $.Values.migration.apiGroups }}
{{- fail (printf "migration.for has %q, which is not a built-in pack (%s); list the API groups of its CRDs in migration.apiGroups" $pack (keys $packs | sortAlpha | join ", ")) }}
{{- end }}
{{- end }}
{{- range include "crdshift.parseCRDs" .Values.migration.forFiles | fromJsonArray }}
{{- $groups = append $groups .spec.group }}
{{- end }}
{{- $groups | uniq | sortAlpha | toJson }}
{{- end }}

{{/*
The annotations that make a resource a hook. It takes a list of the chart's context and a role: job, or support for what the Job needs.
The Job stays until the next run, for its log. Its rights are removed as soon as it succeeds.
*/}}
{{- define "crdshift.hook" -}}
{{- $root := first . }}
{{- $isJob := eq (last .) "job" }}
{{- if eq $root.Values.migration.hook "helm" -}}
helm.sh/hook: pre-upgrade
helm.sh/hook-weight: {{ ternary "-1" "-2" $isJob | quote }}
helm.sh/hook-delete-policy: before-hook-creation{{ if not $isJob }},hook-succeeded{{ end }}
{{- else if eq $root.Values.migration.hook "argocd" -}}
{{- /*
Argo CD deletes every hook sooner or later, so the chart's claim cannot be one, and it is only created in the Sync phase.
An early wave of that phase still comes before every resource that has no wave of its own.
*/ -}}
argocd.argoproj.io/hook: {{ if include "crdshift.makesClaim" $root }}Sync{{ else }}PreSync{{ end }}
argocd.argoproj.io/sync-wave: {{ ternary "-100" "-101" $isJob | quote }}
argocd.argoproj.io/hook-delete-policy: BeforeHookCreation{{ if not $isJob }},HookSucceeded{{ end }}
{{- end }}
{{- end }}

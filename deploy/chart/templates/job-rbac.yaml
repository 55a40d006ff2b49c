{{- if include "crdshift.hasJob" . }}
{{- $migrate := list . "migrate" }}
{{- $migration := .Values.migration }}
{{- $restores := .Values.restore.enabled }}
{{- include "crdshift.account" $migrate }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "crdshift.metadata" $migrate | nindent 2 }}
rules:
  {{- if include "crdshift.hasTarget" . }}
  # An object of any kind may have an ownerReference in an old version. This rule also exposes every Secret.
  - {apiGroups: ["*"], resources: ["*"], verbs: [list]}
  - {nonResourceURLs: [/metrics], verbs: [get]}
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get{{ if or $migration.setStorage $restores }}, patch{{ end }}]}
  # The checkpoint, and storedVersions.
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions/status], verbs: [patch]}
  {{- with include "crdshift.targetGroups" . | fromJsonArray }}
  - {apiGroups: {{ toJson . }}, resources: ["*"], verbs: [get, patch{{ if or $migration.rewrite $restores }}, update{{ end }}]}
  {{- end }}
  # Helm's releases.
  - {apiGroups: [""], resources: [secrets], verbs: [get, patch, {{ ternary "delete" "create" $restores }}]}
  # The kinds that operators usually own, for their ownerReferences.
  - {apiGroups: [""], resources: [configmaps, persistentvolumeclaims, pods, serviceaccounts, services], verbs: [get, patch]}
  - {apiGroups: [apps], resources: [daemonsets, deployments, statefulsets], verbs: [get, patch]}
  - {apiGroups: [batch], resources: [cronjobs, jobs], verbs: [get, patch]}
  - {apiGroups: [networking.k8s.io], resources: [ingresses, networkpolicies], verbs: [get, patch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [get, patch]}
  {{- else }}
  {{- $names := include "crdshift.crdNames" . | fromJsonArray }}
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], resourceNames: {{ toJson $names }}, verbs: [get]}
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions/status], resourceNames: {{ toJson $names }}, verbs: [patch]}
  {{- range $names }}
  {{- $parts := splitn "." 2 . }}
  - {apiGroups: [{{ quote $parts._1 }}], resources: [{{ quote $parts._0 }}], verbs: [get, list, patch{{ if $restores }}, update{{ end }}]}
  - {apiGroups: [{{ quote $parts._1 }}], resources: [{{ printf "%s/status" $parts._0 | quote }}], verbs: [patch{{ if $restores }}, update{{ end }}]}
  {{- end }}
  {{- end }}
  {{- range $migration.extraRules }}
  - {{ toJson . }}
  {{- end }}
{{- end }}

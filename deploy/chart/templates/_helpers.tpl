{{- define "crdshift.name" -}}
{{- ternary .Release.Name (printf "%s-crdshift" .Release.Name) (contains "crdshift" .Release.Name) | trunc 45 | trimSuffix "-" -}}
{{- end }}

{{/* These take a list of the chart's context and a component: webhook or migrate. */}}
{{- define "crdshift.labels" -}}
app.kubernetes.io/name: crdshift
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "crdshift.metadata" -}}
{{- $root := first . -}}
name: {{ include "crdshift.name" $root }}{{ if eq (last .) "migrate" }}-migrate{{ end }}
labels:
  {{- include "crdshift.labels" . | nindent 2 }}
{{- if and (eq (last .) "migrate") (ne $root.Values.migration.hook "none") }}
annotations:
  {{- include "crdshift.hook" (list $root "support") | nindent 2 }}
{{- end }}
{{- end }}

{{/* The user's labels never replace those that select the pods. */}}
{{- define "crdshift.podLabels" -}}
{{- merge (include "crdshift.labels" . | fromYaml) (first .).Values.podLabels | toYaml }}
{{- end }}

{{/* A ServiceAccount, bound to the ClusterRole of the same name. */}}
{{- define "crdshift.account" -}}
{{- $name := (include "crdshift.metadata" . | fromYaml).name -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "crdshift.metadata" . | nindent 2 }}
  namespace: {{ (first .).Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "crdshift.metadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ (first .).Release.Namespace | quote }}}
{{- end }}

{{/* What the pods share. It takes a list of the chart's context and more defaults for the security context. */}}
{{- define "crdshift.pod" -}}
{{- $values := (first .).Values -}}
{{- $restricted := dict "runAsNonRoot" true "seccompProfile" (dict "type" "RuntimeDefault") -}}
securityContext: {{ mergeOverwrite $restricted (last .) $values.podSecurityContext | toJson }}
{{- range $field, $value := dict "imagePullSecrets" $values.image.pullSecrets "priorityClassName" $values.priorityClassName "nodeSelector" $values.nodeSelector "tolerations" $values.tolerations "affinity" $values.affinity }}
{{- if $value }}
{{ $field }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- end }}

{{- define "crdshift.container" -}}
name: crdshift
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion | toString) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy | quote }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* Takes a map of YAML or JSON files, and gives a JSON array of the CRDs in them. */}}
{{- define "crdshift.parseCRDs" -}}
{{- $crds := list }}
{{- range $file, $text := . }}
{{- $found := list }}
{{- range regexSplit "(?m)^---([ \t].*)?$" (regexReplaceAll "\r\n?" $text "\n") -1 }}
{{- $document := fromYaml . }}
{{- with $document.Error }}{{ fail (printf "%s: %s" $file .) }}{{ end }}
{{- range $document.items | default (list $document) }}
{{- if eq (toString .kind) "CustomResourceDefinition" }}{{ $found = append $found . }}{{ end }}
{{- end }}
{{- end }}
{{- if not $found }}{{ fail (printf "%s contains no CustomResourceDefinition; pass the file's contents, as --set-file does" $file) }}{{ end }}
{{- $crds = concat $crds $found }}
{{- end }}
{{- toJson $crds }}
{{- end }}

{{/* A JSON array of the names of the CRDs that the release converts. It is never empty, since a role with no resourceNames covers every CRD. */}}
{{- define "crdshift.crdNames" -}}
{{- $names := .Values.crds.names }}
{{- range include "crdshift.parseCRDs" .Values.crds.files | fromJsonArray }}
{{- if gt (len .spec.versions) 1 }}{{ $names = append $names .metadata.name }}{{ end }}
{{- end }}
{{- if and (not $names) .Values.crds.files }}
{{- fail "every CRD in crds.files has one version, so there is nothing to convert" }}
{{- else if and (not $names) .Values.webhook.for }}
{{- fail "webhook.for needs the names of the pack's CRDs in crds.names" }}
{{- end }}
{{- $names | default (list "scheduledsparkapplications.sparkoperator.k8s.io" "sparkapplications.sparkoperator.k8s.io") | uniq | toJson }}
{{- end }}

{{/* How the API server reaches the webhook. It takes a list of the chart's context and a path. */}}
{{- define "crdshift.clientConfig" -}}
{{- $root := first . -}}
service: {namespace: {{ quote $root.Release.Namespace }}, name: {{ include "crdshift.name" $root }}, path: {{ last . }}, port: 443}
{{- if eq $root.Values.certificates.mode "secret" }}
caBundle: {{ required "certificates.mode is secret, so set certificates.caBundle" $root.Values.certificates.caBundle | b64enc }}
{{- end }}
{{- end }}

{{/* The annotation that has cert-manager set a caBundle, or nothing. */}}
{{- define "crdshift.injectCA" -}}
{{- if eq .Values.certificates.mode "cert-manager" -}}
cert-manager.io/inject-ca-from: {{ printf "%s/%s" .Release.Namespace (include "crdshift.name" .) | quote }}
{{- end }}
{{- end }}

{{- if .Values.webhook.enabled }}
{{- $name := include "crdshift.name" . }}
{{- $mode := .Values.certificates.mode }}
{{- $webhook := list . "webhook" }}
{{- if eq $mode "own" }}
# The webhook fills this in. It is created here because the permission to create a Secret cannot be limited to one name.
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}-ca
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "crdshift.labels" $webhook | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "crdshift.metadata" $webhook | nindent 2 }}
  namespace: {{ .Release.Namespace | quote }}
rules:
  - {apiGroups: [""], resources: [secrets], resourceNames: [{{ $name }}-ca], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "crdshift.metadata" $webhook | nindent 2 }}
  namespace: {{ .Release.Namespace | quote }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
{{- else if eq $mode "cert-manager" }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "crdshift.metadata" $webhook | nindent 2 }}
  namespace: {{ .Release.Namespace | quote }}
spec:
  secretName: {{ $name }}-tls
  dnsNames: [{{ printf "%s.%s.svc" $name .Release.Namespace | quote }}]
  issuerRef: {{ .Values.certificates.issuerRef | default (dict "name" $name) | toJson }}
{{- if not .Values.certificates.issuerRef }}
---
# A CA that outlives the serving certificates, so that renewing one leaves the caBundle as it is.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}-root
  namespace: {{ .Release.Namespace | quote }}
spec:
  isCA: true
  commonName: {{ $name }} CA
  secretName: {{ $name }}-root
  duration: 87600h
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {name: {{ $name }}-root}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}-root
  namespace: {{ .Release.Namespace | quote }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
spec:
  ca: {secretName: {{ $name }}-root}
{{- end }}
{{- end }}
{{- end }}

{{- if .Values.webhook.enabled }}
{{- $name := include "crdshift.name" . }}
{{- $mode := .Values.certificates.mode }}
{{- $webhook := list . "webhook" }}
{{- $names := include "crdshift.crdNames" . | fromJsonArray }}
{{- $keepsValidationCA := and (eq $mode "own") .Values.webhook.validation.enabled }}
{{- $clientCA := .Values.certificates.clientCAConfigMap }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "crdshift.metadata" $webhook | nindent 2 }}
  namespace: {{ .Release.Namespace | quote }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "crdshift.labels" $webhook | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "crdshift.podLabels" $webhook | nindent 8 }}
      {{- /* Rules are read once, so a change must replace the pods. */}}
      {{- with merge (ternary dict (dict "checksum/rules" (toJson .Values.rules | sha256sum)) (empty .Values.rules)) .Values.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      {{- include "crdshift.pod" (list . dict) | nindent 6 }}
      serviceAccountName: {{ $name }}
      terminationGracePeriodSeconds: 45
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "crdshift.labels" $webhook | nindent 14 }}
      containers:
        - {{- include "crdshift.container" . | nindent 10 }}
          args:
            - serve
            - --cluster
            - --listen=:9443
            - --metrics-listen=:8080
            - --shutdown-delay=10s
            {{- if eq $mode "own" }}
            - --ca-secret=$(POD_NAMESPACE)/{{ $name }}-ca
            - --host={{ $name }}.$(POD_NAMESPACE).svc
            {{- else }}
            - --cert-dir=/tls
            {{- end }}
            {{- if $keepsValidationCA }}
            - --validating-webhook={{ $name }}
            {{- end }}
            {{- if $clientCA }}
            - --client-ca=/client-ca/ca.crt
            {{- end }}
            {{- if .Values.rules }}
            - --rules=/rules
            {{- end }}
            {{- range .Values.webhook.for }}
            - {{ printf "--for=%s" . | quote }}
            {{- end }}
            {{- range $id, $value := ternary dict .Values.answers (empty .Values.webhook.for) }}
            - {{ printf "--answer=%s=%s" $id $value | quote }}
            {{- end }}
            {{- range concat .Values.extraArgs $names }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - name: GOMEMLIMIT
              valueFrom: {resourceFieldRef: {resource: limits.memory}}
          ports:
            - {name: https, containerPort: 9443}
            - {name: metrics, containerPort: 8080}
          readinessProbe: {httpGet: {path: /readyz, port: metrics}, periodSeconds: 5, timeoutSeconds: 3}
          livenessProbe: {httpGet: {path: /healthz, port: metrics}, periodSeconds: 10, timeoutSeconds: 5}
          resources: {{ toJson .Values.resources }}
      {{- if or (ne $mode "own") $clientCA .Values.rules }}
          volumeMounts:
            {{- if ne $mode "own" }}
            - {name: tls, mountPath: /tls, readOnly: true}
            {{- end }}
            {{- if $clientCA }}
            - {name: client-ca, mountPath: /client-ca, readOnly: true}
            {{- end }}
            {{- if .Values.rules }}
            - {name: rules, mountPath: /rules, readOnly: true}
            {{- end }}
      volumes:
        {{- if .Values.rules }}
        - {name: rules, configMap: {name: {{ $name }}}}
        {{- end }}
        {{- if eq $mode "secret" }}
        - {name: tls, secret: {secretName: {{ required "certificates.mode is secret, so set certificates.secretName" .Values.certificates.secretName | quote }}}}
        {{- else if eq $mode "cert-manager" }}
        - {name: tls, secret: {secretName: {{ $name }}-tls}}
        {{- end }}
        {{- if $clientCA }}
        - {name: client-ca, configMap: {name: {{ quote $clientCA }}}}
        {{- end }}
      {{- end }}
{{- with .Values.rules }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "crdshift.metadata" $webhook | nindent 2 }}
  namespace: {{ $.Release.Namespace | quote }}
data: {{ toJson . }}
{{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "crdshift.metadata" $webhook | nindent 2 }}
  namespace: {{ .Release.Namespace | quote }}
spec:
  selector:
    {{- include "crdshift.labels" $webhook | nindent 4 }}
  ports:
    - {name: https, port: 443, targetPort: https}
    - {name: metrics, port: 8080, targetPort: metrics}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "crdshift.metadata" $webhook | nindent 2 }}
  namespace: {{ .Release.Namespace | quote }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "crdshift.labels" $webhook | nindent 6 }}
---
{{ include "crdshift.account" $webhook }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "crdshift.metadata" $webhook | nindent 2 }}
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: {{ toJson $names }}
    verbs: [get, list, watch{{ if eq $mode "own" }}, patch{{ end }}]
  {{- if $keepsValidationCA }}
  - {apiGroups: [admissionregistration.k8s.io], resources: [validatingwebhookconfigurations], resourceNames: [{{ $name }}], verbs: [get, patch]}
  {{- end }}
  {{- range .Values.webhook.extraRules }}
  - {{ toJson . }}
  {{- end }}
{{- end }}

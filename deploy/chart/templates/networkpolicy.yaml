{{- if and .Values.webhook.enabled .Values.networkPolicy.enabled }}
{{- $webhook := list . "webhook" }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "crdshift.metadata" $webhook | nindent 2 }}
  namespace: {{ .Release.Namespace | quote }}
spec:
  podSelector:
    matchLabels:
      {{- include "crdshift.labels" $webhook | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{protocol: TCP, port: 9443}]
      from: {{ toJson .Values.networkPolicy.webhookFrom }}
    - ports: [{protocol: TCP, port: 8080}]
      from: {{ toJson .Values.networkPolicy.metricsFrom }}
{{- end }}

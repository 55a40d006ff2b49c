{{- if and .Values.webhook.enabled .Values.serviceMonitor.enabled }}
{{- $webhook := list . "webhook" }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- merge (include "crdshift.metadata" $webhook | fromYaml) (dict "labels" .Values.serviceMonitor.labels) | toYaml | nindent 2 }}
  namespace: {{ .Release.Namespace | quote }}
spec:
  selector:
    matchLabels:
      {{- include "crdshift.labels" $webhook | nindent 6 }}
  endpoints:
    - {port: metrics, path: /metrics, interval: {{ quote .Values.serviceMonitor.interval }}}
{{- end }}

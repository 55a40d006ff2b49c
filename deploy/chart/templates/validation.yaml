{{- if and .Values.webhook.enabled .Values.webhook.validation.enabled }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  {{- include "crdshift.metadata" (list . "webhook") | nindent 2 }}
  {{- with include "crdshift.injectCA" . }}
  annotations:
    {{- nindent 4 . }}
  {{- end }}
webhooks:
  - name: validate.crdshift.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: {{ .Values.webhook.validation.failurePolicy }}
    timeoutSeconds: 5
    clientConfig:
      {{- include "crdshift.clientConfig" (list . "/validate") | nindent 6 }}
    rules:
      {{- range include "crdshift.crdNames" . | fromJsonArray }}
      {{- $parts := splitn "." 2 . }}
      - {apiGroups: [{{ quote $parts._1 }}], apiVersions: ["*"], resources: [{{ quote $parts._0 }}], operations: [CREATE, UPDATE]}
      {{- end }}
{{- end }}

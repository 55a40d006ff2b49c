# Rejects a write whose values cannot be converted. The webhook sets the caBundle.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: crdshift}
webhooks:
  - name: validate.crdshift.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore # so that an outage blocks no write
    timeoutSeconds: 5
    clientConfig:
      service: {namespace: crdshift-system, name: crdshift, path: /validate, port: 443}
    rules:
      - {apiGroups: [sparkoperator.k8s.io], apiVersions: ["*"], resources: [scheduledsparkapplications], operations: [CREATE, UPDATE]}
      - {apiGroups: [sparkoperator.k8s.io], apiVersions: ["*"], resources: [sparkapplications], operations: [CREATE, UPDATE]}

format: 3
pack: external-secrets
group: external-secrets.io
kind: ExternalSecret
hub: v1
versions:
  v1beta1: &v1beta1
    - manual: spec.target.template.engineVersion
      is: [v1]
      message: template engine v1 is gone, and v2 has other functions and gives each value as a string
      hint: "rewrite the template for v2, and set engineVersion: v2"
    # The default is an hour in every version, spelt in two ways.
    - remainder: spec.refreshInterval
  v1alpha1:
    - in: spec.dataFrom[*]
      rules:
        - {move: key, to: extract.key}
        - {move: property, to: extract.property}
        - {move: version, to: extract.version}
        - {move: conversionStrategy, to: extract.conversionStrategy}
    - {default: spec.target.template.engineVersion, value: v1, reason: later versions default to v2}
    - *v1beta1
preconditions:
  - {use: oneRewrite, in: spec}
---
format: 3
pack: external-secrets
group: external-secrets.io
kind: ClusterExternalSecret
hub: v1
versions:
  v1beta1:
    - manual: spec.externalSecretSpec.target.template.engineVersion
      is: [v1]
      message: template engine v1 is gone, and v2 has other functions and gives each value as a string
      hint: "rewrite the template for v2, and set engineVersion: v2"
    - remainder: spec.externalSecretSpec.refreshInterval
preconditions:
  - {use: oneRewrite, in: spec.externalSecretSpec}
---
# Kubernetes External Secrets is the project that this one replaced, so its version is gone in every release.
format: 3
pack: external-secrets
group: kubernetes-client.io
lifecycles:
  ExternalSecret:
    v1: {served: false}
---
format: 3
pack: external-secrets
group: kubernetes-client.io
kind: ExternalSecret
removal:
  message: this ExternalSecret is for Kubernetes External Secrets, which is deprecated in favour of the External Secrets Operator
  hint: write a SecretStore for its backend and credentials, and an ExternalSecret in external-secrets.io for its keys

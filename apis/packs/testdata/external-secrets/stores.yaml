name: the service account loses a level
input:
  apiVersion: external-secrets.io/v1alpha1
  kind: ClusterSecretStore
  metadata: {name: a}
  spec: {provider: {kubernetes: {auth: {serviceAccount: {serviceAccount: {name: s, namespace: shop, audiences: [vault]}}}}}}
output:
  apiVersion: external-secrets.io/v1
  kind: ClusterSecretStore
  metadata: {name: a}
  spec: {provider: {kubernetes: {auth: {serviceAccount: {name: s, namespace: shop, audiences: [vault]}}}}}
---
name: a service account with no name
input:
  apiVersion: external-secrets.io/v1alpha1
  kind: SecretStore
  metadata: {name: a}
  spec: {provider: {kubernetes: {auth: {serviceAccount: {}}}}}
findings: [error manual-step spec.provider.kubernetes.auth.serviceAccount.name]
---
name: fake values
input:
  apiVersion: external-secrets.io/v1beta1
  kind: SecretStore
  metadata: {name: a}
  spec: {provider: {fake: {data: [{key: a, valueMap: {user: u}}, {key: b}, {key: c, value: v}]}}}
output:
  apiVersion: external-secrets.io/v1
  kind: SecretStore
  metadata: {name: a}
  spec: {provider: {fake: {data: [{key: a, value: '{"user":"u"}'}, {key: b, value: ""}, {key: c, value: v}]}}}
findings:
  - warning default-changed spec.provider.fake.data[1].value
---
name: a fake value beside a map
input:
  apiVersion: external-secrets.io/v1beta1
  kind: SecretStore
  metadata: {name: a}
  spec: {provider: {fake: {data: [{key: a, value: v, valueMap: {user: u}}]}}}
findings:
  - error manual-step spec.provider.fake.data[0].valueMap
---
name: a provider that 2.0 removed from v1
for: "2.0"
input: {apiVersion: external-secrets.io/v1beta1, kind: SecretStore, metadata: {name: a}, spec: {provider: {alibaba: {regionID: x}}}}
findings: [error unmet-precondition spec.provider.alibaba]
---
name: a removed provider blocks a store that is already v1
object: {apiVersion: external-secrets.io/v1, kind: ClusterSecretStore, metadata: {name: a}, spec: {provider: {device42: {host: x}}}}
findings: [error unmet-precondition spec.provider.device42]
---
name: 1.3 still has the provider
for: "1.3"
object: {apiVersion: external-secrets.io/v1, kind: SecretStore, metadata: {name: a}, spec: {provider: {alibaba: {regionID: x}}}}
---
name: credentials that 2.8 rejects
object:
  apiVersion: external-secrets.io/v1
  kind: SecretStore
  metadata: {name: a}
  spec: {provider: {conjur: {auth: {}}, secretserver: {password: {value: a, secretRef: {name: b}}}, kubernetes: {auth: {token: {}}}}}
findings:
  - error unmet-precondition spec.provider.conjur.auth
  - error unmet-precondition spec.provider.secretserver.password
  - error unmet-precondition spec.provider.kubernetes.auth.token.bearerToken

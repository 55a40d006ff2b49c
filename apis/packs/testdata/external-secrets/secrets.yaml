name: dataFrom goes under extract
input:
  apiVersion: external-secrets.io/v1alpha1
  kind: ExternalSecret
  metadata: {name: a}
  spec:
    dataFrom: [{key: a}, {key: b, property: p, version: "2", conversionStrategy: Unicode}]
    target: {template: {engineVersion: v2}}
output:
  apiVersion: external-secrets.io/v1
  kind: ExternalSecret
  metadata: {name: a}
  spec:
    dataFrom: [{extract: {key: a}}, {extract: {key: b, property: p, version: "2", conversionStrategy: Unicode}}]
    target: {template: {engineVersion: v2}}
---
name: v1beta1 keeps the old engine
for: "0.15"
input:
  apiVersion: external-secrets.io/v1alpha1
  kind: ExternalSecret
  metadata: {name: a}
  spec: {target: {template: {data: {a: "{{ .a | toString }}"}}}}
output:
  apiVersion: external-secrets.io/v1beta1
  kind: ExternalSecret
  metadata: {name: a}
  spec: {target: {template: {data: {a: "{{ .a | toString }}"}, engineVersion: v1}}}
findings: [warning default-changed spec.target.template.engineVersion]
---
name: the old engine by default
input:
  apiVersion: external-secrets.io/v1alpha1
  kind: ExternalSecret
  metadata: {name: a}
  spec: {target: {template: {data: {a: "{{ .a | toString }}"}}}}
findings: [error manual-step spec.target.template.engineVersion]
---
name: the old engine by name
input:
  apiVersion: external-secrets.io/v1beta1
  kind: ExternalSecret
  metadata: {name: a}
  spec: {target: {template: {engineVersion: v1}}}
findings: [error manual-step spec.target.template.engineVersion]
---
name: a v1beta1 template, and a generator that keeps its version
input:
  apiVersion: external-secrets.io/v1beta1
  kind: ExternalSecret
  metadata: {name: a}
  spec:
    target: {template: {data: {a: "{{ .a }}"}}}
    dataFrom: [{sourceRef: {generatorRef: {apiVersion: generators.external-secrets.io/v1alpha1, kind: Password, name: p}}}]
output:
  apiVersion: external-secrets.io/v1
  kind: ExternalSecret
  metadata: {name: a}
  spec:
    target: {template: {data: {a: "{{ .a }}"}}}
    dataFrom: [{sourceRef: {generatorRef: {apiVersion: generators.external-secrets.io/v1alpha1, kind: Password, name: p}}}]
---
name: the old engine in a ClusterExternalSecret
input:
  apiVersion: external-secrets.io/v1beta1
  kind: ClusterExternalSecret
  metadata: {name: a}
  spec: {externalSecretSpec: {target: {template: {engineVersion: v1}}}}
findings: [error manual-step spec.externalSecretSpec.target.template.engineVersion]
---
name: a PushSecret stays
input:
  apiVersion: external-secrets.io/v1alpha1
  kind: PushSecret
  metadata: {name: a}
  spec: {refreshInterval: 1h}
output:
  apiVersion: external-secrets.io/v1alpha1
  kind: PushSecret
  metadata: {name: a}
  spec: {refreshInterval: 1h}
---
name: two operations in one rewrite
for: "0.19"
input: {apiVersion: external-secrets.io/v1beta1, kind: ExternalSecret, metadata: {name: a}, spec: {dataFrom: [{rewrite: [{regexp: {}, transform: {}}]}]}}
findings: ["error unmet-precondition spec.dataFrom[0].rewrite[0]"]

name: a GitRepository loses what was ignored
input:
  apiVersion: source.toolkit.fluxcd.io/v1beta2
  kind: GitRepository
  metadata: {name: a}
  spec: {url: "https://example.org/a", gitImplementation: libgit2, accessFrom: {namespaceSelectors: []}}
  status: {url: u, contentConfigChecksum: c, artifact: {path: p}, includedArtifacts: [{path: p}], observedGeneration: 1}
output:
  apiVersion: source.toolkit.fluxcd.io/v1
  kind: GitRepository
  metadata: {name: a}
  spec: {url: "https://example.org/a"}
  status: {observedGeneration: 1}
findings:
  - warning retired-field spec.gitImplementation
  - warning retired-field spec.accessFrom
  - warning retired-field status.url
  - warning retired-field status.contentConfigChecksum
  - warning retired-field status.artifact
  - warning retired-field status.includedArtifacts
---
name: an artifact with a digest stays
input:
  apiVersion: source.toolkit.fluxcd.io/v1beta2
  kind: GitRepository
  metadata: {name: a}
  status: {artifact: {digest: d}, includedArtifacts: [{digest: d}]}
output:
  apiVersion: source.toolkit.fluxcd.io/v1
  kind: GitRepository
  metadata: {name: a}
  status: {artifact: {digest: d}, includedArtifacts: [{digest: d}]}
---
name: a v1beta1 GitRepository
input:
  apiVersion: source.toolkit.fluxcd.io/v1beta1
  kind: GitRepository
  metadata: {name: a}
  spec: {verify: {mode: head, secretRef: {name: keys}}}
  status: {artifact: {path: p, checksum: c}, observedGeneration: 1}
output:
  apiVersion: source.toolkit.fluxcd.io/v1
  kind: GitRepository
  metadata: {name: a}
  spec: {verify: {mode: head, secretRef: {name: keys}}}
  status: {observedGeneration: 1}
findings: [warning retired-field status.artifact]
---
name: a GitRepository that v1 would refuse
input:
  apiVersion: source.toolkit.fluxcd.io/v1beta1
  kind: GitRepository
  metadata: {name: a}
  spec: {interval: "0", timeout: 1h, verify: {mode: head}}
findings:
  - error manual-step spec.interval
  - error manual-step spec.timeout
  - error manual-step spec.verify.secretRef
---
name: a v1beta2 Bucket
input:
  apiVersion: source.toolkit.fluxcd.io/v1beta2
  kind: Bucket
  metadata: {name: a}
  spec: {bucketName: b, accessFrom: {namespaceSelectors: []}}
  status: {artifact: {path: p}, observedGeneration: 1}
output:
  apiVersion: source.toolkit.fluxcd.io/v1
  kind: Bucket
  metadata: {name: a}
  spec: {bucketName: b}
  status: {observedGeneration: 1}
findings:
  - warning retired-field spec.accessFrom
  - warning retired-field status.artifact
---
name: Flux 2.3 has no v1 Bucket
for: "2.3"
input:
  apiVersion: source.toolkit.fluxcd.io/v1beta1
  kind: Bucket
  metadata: {name: a}
  spec: {bucketName: b, accessFrom: {namespaceSelectors: []}}
  status: {artifact: {path: p, checksum: c}, observedGeneration: 1}
output:
  apiVersion: source.toolkit.fluxcd.io/v1beta2
  kind: Bucket
  metadata: {name: a}
  spec: {bucketName: b, accessFrom: {namespaceSelectors: []}}
  status: {observedGeneration: 1}
findings: [warning retired-field status.artifact]
---
name: a Bucket's durations
input:
  apiVersion: source.toolkit.fluxcd.io/v1beta1
  kind: Bucket
  metadata: {name: a}
  spec: {interval: "0", timeout: 1h}
findings:
  - error manual-step spec.interval
  - error manual-step spec.timeout
---
name: a HelmChart's values file comes first
answers: [flux/pruned-fields=keep]
input:
  apiVersion: source.toolkit.fluxcd.io/v1beta2
  kind: HelmChart
  metadata: {name: a}
  spec: {valuesFiles: [second.yaml], valuesFile: first.yaml, accessFrom: {namespaceSelectors: []}}
  status: {artifact: {path: p}, observedGeneration: 1}
output:
  apiVersion: source.toolkit.fluxcd.io/v1
  kind: HelmChart
  metadata: {name: a}
  spec: {valuesFiles: [first.yaml, second.yaml]}
  status: {observedGeneration: 1}
findings:
  - warning retired-field spec.accessFrom
  - warning retired-field status.artifact
---
name: a v1beta1 HelmChart
input:
  apiVersion: source.toolkit.fluxcd.io/v1beta1
  kind: HelmChart
  metadata: {name: a}
  spec: {chart: shop, valuesFile: ""}
  status: {artifact: {path: p, checksum: c}, observedGeneration: 1}
output:
  apiVersion: source.toolkit.fluxcd.io/v1
  kind: HelmChart
  metadata: {name: a}
  spec: {chart: shop}
  status: {observedGeneration: 1}
findings:
  - warning retired-field spec.valuesFile
  - warning retired-field status.artifact
---
name: a HelmChart's interval
input:
  apiVersion: source.toolkit.fluxcd.io/v1beta1
  kind: HelmChart
  metadata: {name: a}
  spec: {interval: "0"}
findings: [error manual-step spec.interval]
---
name: a chart from Git is not verified
input:
  apiVersion: source.toolkit.fluxcd.io/v1beta2
  kind: HelmChart
  metadata: {name: a}
  spec: {sourceRef: {kind: GitRepository, name: g}, verify: {provider: cosign}}
findings: [error manual-step spec.verify]
---
name: a HelmRepository gains no timeout
input:
  apiVersion: source.toolkit.fluxcd.io/v1beta1
  kind: HelmRepository
  metadata: {name: a}
  spec: {url: "https://example.org"}
  status: {artifact: {path: p, checksum: c}, observedGeneration: 1}
output:
  apiVersion: source.toolkit.fluxcd.io/v1
  kind: HelmRepository
  metadata: {name: a}
  spec: {url: "https://example.org"}
  status: {observedGeneration: 1}
findings: [warning retired-field status.artifact]
---
name: an address that Flux substitutes
input:
  apiVersion: source.toolkit.fluxcd.io/v1beta2
  kind: HelmRepository
  metadata: {name: a}
  spec: {url: "${CHARTS}"}
  status: {artifact: {path: p}, observedGeneration: 1}
output:
  apiVersion: source.toolkit.fluxcd.io/v1
  kind: HelmRepository
  metadata: {name: a}
  spec: {url: "${CHARTS}"}
  status: {observedGeneration: 1}
findings: [warning not-checked spec.url, warning retired-field status.artifact]
---
name: a HelmRepository that v1 would refuse
input:
  apiVersion: source.toolkit.fluxcd.io/v1beta1
  kind: HelmRepository
  metadata: {name: a}
  spec: {url: "s3://charts", interval: "0", timeout: 1h}
findings:
  - error manual-step spec.url
  - error manual-step spec.interval
  - error manual-step spec.timeout
---
name: an OCIRepository
input:
  apiVersion: source.toolkit.fluxcd.io/v1beta2
  kind: OCIRepository
  metadata: {name: a}
  status: {artifact: {path: p}, contentConfigChecksum: c, observedGeneration: 1}
output:
  apiVersion: source.toolkit.fluxcd.io/v1
  kind: OCIRepository
  metadata: {name: a}
  status: {observedGeneration: 1}
findings:
  - warning retired-field status.artifact
  - warning retired-field status.contentConfigChecksum

name: an ImagePolicy's status
input:
  apiVersion: image.toolkit.fluxcd.io/v1beta2
  kind: ImagePolicy
  metadata: {name: a}
  status: {latestImage: "a:2", observedPreviousImage: "a:1", observedGeneration: 1}
output:
  apiVersion: image.toolkit.fluxcd.io/v1
  kind: ImagePolicy
  metadata: {name: a}
  status: {observedGeneration: 1}
findings:
  - warning retired-field status.latestImage
  - warning retired-field status.observedPreviousImage
---
name: Flux 2.6 has no v1 ImageRepository
for: "2.6"
input:
  apiVersion: image.toolkit.fluxcd.io/v1beta1
  kind: ImageRepository
  metadata: {name: a}
  spec: {image: a, interval: 1m}
output:
  apiVersion: image.toolkit.fluxcd.io/v1beta2
  kind: ImageRepository
  metadata: {name: a}
  spec: {image: a, interval: 1m}
---
name: an ImageRepository that v1 would refuse
input:
  apiVersion: image.toolkit.fluxcd.io/v1beta1
  kind: ImageRepository
  metadata: {name: a}
  spec: {image: a, exclusionList: [x0, x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15, x16, x17, x18, x19, x20, x21, x22, x23, x24, x25]}
findings:
  - error manual-step spec.interval
  - error manual-step spec.exclusionList
---
name: a template that reads Updated
input:
  apiVersion: image.toolkit.fluxcd.io/v1beta1
  kind: ImageUpdateAutomation
  metadata: {name: a}
  spec: {git: {commit: {messageTemplate: "{{range .Updated.Images}}{{println .}}{{end}}"}}}
findings: [error unmet-precondition spec.git.commit.messageTemplate]
---
name: Flux 2.6 still has Updated
for: "2.6"
input:
  apiVersion: image.toolkit.fluxcd.io/v1beta1
  kind: ImageUpdateAutomation
  metadata: {name: a}
  spec: {git: {commit: {messageTemplate: "{{.Updated.Images}}"}}}
output:
  apiVersion: image.toolkit.fluxcd.io/v1beta2
  kind: ImageUpdateAutomation
  metadata: {name: a}
  spec: {git: {commit: {messageTemplate: "{{.Updated.Images}}"}}}
---
name: a template that reads ImageResult
input:
  apiVersion: image.toolkit.fluxcd.io/v1beta2
  kind: ImageUpdateAutomation
  metadata: {name: a}
  spec: {git: {commit: {messageTemplate: "{{$.Changed.ImageResult}}"}}}
findings: [error unmet-precondition spec.git.commit.messageTemplate]
---
name: a template that only has the word
input:
  apiVersion: image.toolkit.fluxcd.io/v1beta2
  kind: ImageUpdateAutomation
  metadata: {name: a}
  spec: {git: {commit: {messageTemplate: "{{.Changed.Changes}} .Updated {{.Values.Updated}}"}}}
output:
  apiVersion: image.toolkit.fluxcd.io/v1
  kind: ImageUpdateAutomation
  metadata: {name: a}
  spec: {git: {commit: {messageTemplate: "{{.Changed.Changes}} .Updated {{.Values.Updated}}"}}}
---
name: a signing key with no Secret
input:
  apiVersion: image.toolkit.fluxcd.io/v1beta2
  kind: ImageUpdateAutomation
  metadata: {name: a}
  spec: {git: {commit: {signingKey: {}}}}
findings: [error manual-step spec.git.commit.signingKey.secretRef]
---
name: a v1beta1 ImagePolicy
input: {apiVersion: image.toolkit.fluxcd.io/v1beta1, kind: ImagePolicy, metadata: {name: a}, status: {latestImage: "a:2", observedGeneration: 1}}
output: {apiVersion: image.toolkit.fluxcd.io/v1, kind: ImagePolicy, metadata: {name: a}, status: {observedGeneration: 1}}
findings: [warning retired-field status.latestImage]
---
name: a v1 automation that reads Updated blocks Flux 2.7
for: "2.7"
object: {apiVersion: image.toolkit.fluxcd.io/v1, kind: ImageUpdateAutomation, metadata: {name: a}, spec: {git: {commit: {messageTemplate: "{{$all := .}}{{$all.Updated}}"}}}}
findings: [error unmet-precondition spec.git.commit.messageTemplate]
---
name: an automation that reads Updated does not block Flux 2.6
for: "2.6"
object: {apiVersion: image.toolkit.fluxcd.io/v1beta2, kind: ImageUpdateAutomation, metadata: {name: a}, spec: {git: {commit: {messageTemplate: "{{.Updated}}"}}}}
---
name: ECR with no credentials blocks Flux 2.7
object: {apiVersion: image.toolkit.fluxcd.io/v1, kind: ImageRepository, metadata: {name: a}, spec: {image: 123456789012.dkr.ecr.eu-west-1.amazonaws.com/shop, interval: 1m}}
findings: [error unmet-precondition spec.image]
---
name: auto-login becomes a provider
answers: [flux/auto-login=used]
input: {apiVersion: image.toolkit.fluxcd.io/v1beta2, kind: ImageRepository, metadata: {name: a}, spec: {image: 123456789012.dkr.ecr.eu-west-1.amazonaws.com/shop, interval: 1m}}
output: {apiVersion: image.toolkit.fluxcd.io/v1, kind: ImageRepository, metadata: {name: a}, spec: {image: 123456789012.dkr.ecr.eu-west-1.amazonaws.com/shop, interval: 1m, provider: aws}}
---
name: a repository with a Secret did not use auto-login
answers: [flux/auto-login=used]
input: {apiVersion: image.toolkit.fluxcd.io/v1beta2, kind: ImageRepository, metadata: {name: a}, spec: {image: shop.azurecr.io/shop, interval: 1m, secretRef: {name: s}}}
output: {apiVersion: image.toolkit.fluxcd.io/v1, kind: ImageRepository, metadata: {name: a}, spec: {image: shop.azurecr.io/shop, interval: 1m, secretRef: {name: s}}}
---
name: a v1alpha2 automation keeps its default branch
for: "2.0"
input: {apiVersion: image.toolkit.fluxcd.io/v1alpha2, kind: ImageUpdateAutomation, metadata: {name: a}, spec: {interval: 1m, git: {checkout: {ref: {}}}}}
output: {apiVersion: image.toolkit.fluxcd.io/v1beta1, kind: ImageUpdateAutomation, metadata: {name: a}, spec: {interval: 1m, git: {checkout: {ref: {branch: master}}}}}
findings: [warning default-changed spec.git.checkout.ref.branch]
---
name: a v1alpha2 ImagePolicy is relabelled
input: {apiVersion: image.toolkit.fluxcd.io/v1alpha2, kind: ImagePolicy, metadata: {name: a}, spec: {policy: {semver: {range: 1.x}}}}
output: {apiVersion: image.toolkit.fluxcd.io/v1, kind: ImagePolicy, metadata: {name: a}, spec: {policy: {semver: {range: 1.x}}}}
---
name: a v1alpha1 automation has other fields
input: {apiVersion: image.toolkit.fluxcd.io/v1alpha1, kind: ImageUpdateAutomation, metadata: {name: a}, spec: {checkout: {branch: main}}}
findings: [error manual-step apiVersion]

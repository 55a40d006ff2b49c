# v1beta1 takes any text as a duration or URL, so with random text every generated object would need a manual step.
kind: Kustomization
pinned: {interval: 1m, retryInterval: 1m, timeout: 1m}
---
kind: GitRepository
pinned: {interval: 1m, timeout: 1m}
---
kind: Bucket
pinned: {interval: 1m, timeout: 1m}
---
kind: HelmChart
pinned: {interval: 1m}
---
kind: HelmRepository
pinned: {interval: 1m, timeout: 1m, url: "https://example.org"}
---
corpusAnswers: [flux/pruned-fields=keep]

format: 3
pack: flux
group: helm.toolkit.fluxcd.io
kind: HelmRelease
hub: v2
versions:
  v2beta2: &v2beta2
    - {use: valuesFile, in: spec.chart.spec}
    - {require: spec.chart.spec.sourceRef.kind, message: v2 requires it, hint: "set it to HelmRepository, GitRepository or Bucket"}
    - {use: patches, in: "spec.postRenderers[*].kustomize"}
    - {drop: status.lastAppliedRevision, reason: status.history has the revisions}
  v2beta1:
    - {drop: spec.serviceAccountName, is: [""], reason: an empty name is the same as none}
    - {manual: spec.chart.spec.chart, is: [""], message: later versions reject an empty name, hint: name the chart}
    - manual: spec.chartRef
      when: has(object.spec.chart)
      message: later versions take either chart or chartRef
      hint: remove one of them
    - *v2beta2
---
# The Helm Operator of Flux 1 was never part of Flux 2, so its version is gone in every release.
format: 3
pack: flux
group: helm.fluxcd.io
lifecycles:
  HelmRelease:
    v1: {served: false}
---
format: 3
pack: flux
group: helm.fluxcd.io
kind: HelmRelease
removal:
  message: this HelmRelease is for the Helm Operator of Flux 1, which has reached its end of life
  hint: >-
    write a HelmRelease in helm.toolkit.fluxcd.io, and a HelmRepository or GitRepository for its chart;
    see https://fluxcd.io/flux/migration

name: patches that Flux discards need an answer
input:
  apiVersion: kustomize.toolkit.fluxcd.io/v1beta2
  kind: Kustomization
  metadata: {name: a}
  spec:
    patchesStrategicMerge: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: shop}, spec: {replicas: 0}}]
    patchesJson6902: [{target: {kind: Deployment, namespace: prod}, patch: [{op: remove, path: /spec/replicas}]}]
findings: [error revived-field spec.patchesStrategicMerge, error revived-field spec.patchesJson6902]
---
name: patches that Flux discards are dropped
answers: [flux/pruned-fields=drop]
input:
  apiVersion: kustomize.toolkit.fluxcd.io/v1beta1
  kind: Kustomization
  metadata: {name: a}
  spec:
    patches: [{patch: runs}]
    patchesStrategicMerge: [{kind: Deployment, metadata: {name: shop}, spec: {replicas: 0}}]
    patchesJson6902: [{target: {kind: Deployment, namespace: prod}, patch: [{op: remove, path: /spec/replicas}]}]
output: {apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: a}, spec: {patches: [{patch: runs}]}}
findings: [warning retired-field spec.patchesStrategicMerge, warning retired-field spec.patchesJson6902]
---
name: an empty list of patches needs no answer
input: {apiVersion: kustomize.toolkit.fluxcd.io/v1beta2, kind: Kustomization, metadata: {name: a}, spec: {prune: true, patchesJson6902: []}}
output: {apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: a}, spec: {prune: true}}
findings: [warning retired-field spec.patchesJson6902]
---
name: a HelmRelease's discarded fields need an answer
input:
  apiVersion: helm.toolkit.fluxcd.io/v2beta1
  kind: HelmRelease
  metadata: {name: a}
  spec:
    chart: {spec: {chart: shop, valuesFile: prod.yaml}}
    postRenderers:
      - kustomize:
          patchesStrategicMerge: [{kind: Service, metadata: {name: shop}}]
          patchesJson6902: [{target: {kind: Service}, patch: [{op: remove, path: /spec/type}]}]
findings:
  - error revived-field spec.chart.spec.valuesFile
  - error revived-field spec.postRenderers[0].kustomize.patchesStrategicMerge
  - error revived-field spec.postRenderers[0].kustomize.patchesJson6902
---
name: a HelmChart's values file needs an answer
input: {apiVersion: source.toolkit.fluxcd.io/v1beta2, kind: HelmChart, metadata: {name: a}, spec: {chart: shop, valuesFile: prod.yaml}}
findings: [error revived-field spec.valuesFile]
---
name: a HelmChart's values file is dropped
answers: [flux/pruned-fields=drop]
input: {apiVersion: source.toolkit.fluxcd.io/v1beta2, kind: HelmChart, metadata: {name: a}, spec: {chart: shop, valuesFile: prod.yaml}}
output: {apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmChart, metadata: {name: a}, spec: {chart: shop}}
findings: [warning retired-field spec.valuesFile]

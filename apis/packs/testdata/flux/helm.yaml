name: a values file and both lists of patches keep their order
answers: [flux/pruned-fields=keep]
input:
  apiVersion: helm.toolkit.fluxcd.io/v2beta2
  kind: HelmRelease
  metadata: {name: a}
  spec:
    chart: {spec: {chart: shop, sourceRef: {kind: GitRepository, name: g}, valuesFile: first.yaml, valuesFiles: [second.yaml]}}
    postRenderers:
      - kustomize:
          patchesJson6902:
            - target: {kind: Deployment, name: shop}
              patch: [{op: add, path: /metadata/labels/public, value: "no"}]
          patches: [{patch: middle}]
          patchesStrategicMerge:
            - {kind: Service, metadata: {name: one}, spec: {clusterIP: null}}
            - {kind: Service, metadata: {name: two}}
  status: {lastAppliedRevision: 1.0.0, observedGeneration: 1}
output:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata: {name: a}
  spec:
    chart: {spec: {chart: shop, sourceRef: {kind: GitRepository, name: g}, valuesFiles: [first.yaml, second.yaml]}}
    postRenderers:
      - kustomize:
          patches:
            - patch: "kind: Service\nmetadata:\n  name: one\nspec:\n  clusterIP: null\n"
            - patch: "kind: Service\nmetadata:\n  name: two\n"
            - patch: middle
            - target: {kind: Deployment, name: shop}
              patch: "- op: add\n  path: /metadata/labels/public\n  value: \"no\"\n"
  status: {observedGeneration: 1}
findings: [warning retired-field status.lastAppliedRevision]
---
name: Flux 2.2 has no v2, and still reads valuesFile
for: "2.2"
input: {apiVersion: helm.toolkit.fluxcd.io/v2beta1, kind: HelmRelease, metadata: {name: a}, spec: {chart: {spec: {valuesFile: a.yaml}}}}
output: {apiVersion: helm.toolkit.fluxcd.io/v2beta2, kind: HelmRelease, metadata: {name: a}, spec: {chart: {spec: {valuesFile: a.yaml}}}}
---
name: empty names go
input: {apiVersion: helm.toolkit.fluxcd.io/v2beta1, kind: HelmRelease, metadata: {name: a}, spec: {serviceAccountName: "", chart: {spec: {chart: shop, valuesFile: ""}}}}
output: {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: a}, spec: {chart: {spec: {chart: shop}}}}
findings: [warning retired-field spec.serviceAccountName, warning retired-field spec.chart.spec.valuesFile]
---
name: two charts, and a source of no kind
input:
  apiVersion: helm.toolkit.fluxcd.io/v2beta1
  kind: HelmRelease
  metadata: {name: a}
  spec: {chart: {spec: {chart: shop, sourceRef: {name: g}}}, chartRef: {kind: OCIRepository, name: o}}
findings: [error manual-step spec.chartRef, error manual-step spec.chart.spec.sourceRef.kind]
---
name: a chart with no name
input: {apiVersion: helm.toolkit.fluxcd.io/v2beta1, kind: HelmRelease, metadata: {name: a}, spec: {chart: {spec: {chart: ""}}}}
findings: [error manual-step spec.chart.spec.chart]
---
name: a HelmRelease of Flux 1
input: {apiVersion: helm.fluxcd.io/v1, kind: HelmRelease, metadata: {name: a}, spec: {chart: {name: shop}}}
findings: [error manual-step apiVersion]

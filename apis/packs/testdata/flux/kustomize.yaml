name: both lists of patches join patches
answers: [flux/pruned-fields=keep]
input:
  apiVersion: kustomize.toolkit.fluxcd.io/v1beta1
  kind: Kustomization
  metadata: {name: a}
  spec:
    interval: ${INTERVAL}
    timeout: 1h30m
    validation: client
    targetNamespace: shop
    patchesJson6902: [{target: {kind: Deployment, name: shop}, patch: [{op: remove, path: /spec/replicas}]}]
    patches: [{patch: middle}]
    patchesStrategicMerge: [{kind: Service, metadata: {name: shop}}]
  status: {snapshot: {checksum: c, entries: []}, observedGeneration: 1}
output:
  apiVersion: kustomize.toolkit.fluxcd.io/v1
  kind: Kustomization
  metadata: {name: a}
  spec:
    interval: ${INTERVAL}
    timeout: 1h30m
    targetNamespace: shop
    patches:
      - patch: "kind: Service\nmetadata:\n  name: shop\n"
      - patch: middle
      - {target: {kind: Deployment, name: shop}, patch: "- op: remove\n  path: /spec/replicas\n"}
  status: {observedGeneration: 1}
findings: [warning not-checked spec.interval, warning retired-field spec.validation, warning retired-field status.snapshot]
---
name: JSON patches that depend on the namespace, which a kustomization.yaml may set
answers: [flux/pruned-fields=keep]
input:
  apiVersion: kustomize.toolkit.fluxcd.io/v1beta2
  kind: Kustomization
  metadata: {name: a}
  spec:
    patchesJson6902:
      - {target: {name: a, namespace: shop}, patch: [{op: remove, path: /spec/replicas}]}
      - {target: {name: b}, patch: [{op: remove, path: /spec/replicas}]}
      - {target: {name: c}, patch: [{op: replace, path: /metadata/namespace, value: other}]}
findings: ["error manual-step spec.patchesJson6902[0]", "error manual-step spec.patchesJson6902[2]"]
---
name: a duration in microseconds
input: {apiVersion: kustomize.toolkit.fluxcd.io/v1beta1, kind: Kustomization, metadata: {name: a}, spec: {interval: 1m, retryInterval: 500us}}
findings: [error manual-step spec.retryInterval]
---
name: a kubeConfig with no Secret
input: {apiVersion: kustomize.toolkit.fluxcd.io/v1beta1, kind: Kustomization, metadata: {name: a}, spec: {kubeConfig: {}}}
findings: [error manual-step spec.kubeConfig.secretRef]

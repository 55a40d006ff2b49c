format: 3
pack: nmstate
title: Kubernetes NMState
guide: https://github.com/nmstate/kubernetes-nmstate/releases
releases: [
  "0.47", "0.48", "0.49", "0.50", "0.51", "0.52", "0.53", "0.54", "0.55", "0.56", "0.57", "0.58", "0.59", "0.60",
  "0.61", "0.62", "0.63", "0.64", "0.65", "0.66", "0.67", "0.68", "0.69", "0.70", "0.71", "0.72", "0.73", "0.74",
  "0.75", "0.76", "0.77", "0.78", "0.79", "0.80", "0.81", "0.82", "0.83", "0.84", "0.85", "0.86"]
---
# The CRDs have no conversion webhook, and their versions have the same fields.
format: 3
pack: nmstate
group: nmstate.io
kind: NMState
hub: v1
versions: {v1beta1: []}
---
format: 3
pack: nmstate
group: nmstate.io
kind: NodeNetworkConfigurationPolicy
hub: v1
versions: {v1alpha1: [], v1beta1: []}
---
format: 3
pack: nmstate
group: nmstate.io
kinds: [NodeNetworkConfigurationEnactment, NodeNetworkState]
hub: v1beta1
versions: {v1alpha1: []}

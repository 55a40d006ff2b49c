name: the selector type has a new name
input:
  apiVersion: cluster.open-cluster-management.io/v1beta1
  kind: ManagedClusterSet
  metadata: {name: a}
  spec: {clusterSelector: {selectorType: LegacyClusterSetLabel}}
output:
  apiVersion: cluster.open-cluster-management.io/v1beta2
  kind: ManagedClusterSet
  metadata: {name: a}
  spec: {clusterSelector: {selectorType: ExclusiveClusterSetLabel}}

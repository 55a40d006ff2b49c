format: 3
pack: open-cluster-management
title: Open Cluster Management
guide: https://github.com/open-cluster-management-io/api/releases
releases: [
  "0.5", "0.6", "0.7", "0.8", "0.9", "0.10", "0.11", "0.12", "0.13", "0.14", "0.15", "0.16", "0.16.1", "0.16.2",
  "1.0", "1.1", "1.2", "1.3"]
---
format: 3
pack: open-cluster-management
group: cluster.open-cluster-management.io
kind: ManagedClusterSet
hub: v1beta2
versions:
  v1beta1:
    - {values: spec.clusterSelector.selectorType, pairs: [[LegacyClusterSetLabel, ExclusiveClusterSetLabel]]}
---
format: 3
pack: open-cluster-management
group: cluster.open-cluster-management.io
kind: ManagedClusterSetBinding
hub: v1beta2
versions: {v1beta1: []}

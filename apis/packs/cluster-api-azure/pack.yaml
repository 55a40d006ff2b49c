format: 3
pack: cluster-api-azure
title: Cluster API Provider Azure
guide: https://github.com/kubernetes-sigs/cluster-api-provider-azure/releases
releases: [
  "0.4", "0.4.3", "0.4.4", "0.4.6", "0.4.10", "0.4.11", "0.5", "0.5.1", "1.0", "1.1", "1.2", "1.3", "1.4", "1.5",
  "1.6", "1.7", "1.8", "1.9", "1.10", "1.11", "1.12", "1.13", "1.14", "1.15", "1.16", "1.17", "1.18", "1.19",
  "1.20", "1.21", "1.22", "1.23", "1.24", "1.25", "1.26"]
---
# These CRDs have no conversion webhook, and their versions have the same fields.
format: 3
pack: cluster-api-azure
group: infrastructure.cluster.x-k8s.io
kinds:
  - AzureASOManagedCluster
  - AzureASOManagedClusterTemplate
  - AzureASOManagedControlPlane
  - AzureASOManagedControlPlaneTemplate
  - AzureASOManagedMachinePool
  - AzureASOManagedMachinePoolTemplate
hub: v1beta1
versions: {v1alpha1: []}

format: 3
pack: cluster-api-vsphere
title: Cluster API Provider vSphere
guide: https://github.com/kubernetes-sigs/cluster-api-provider-vsphere/releases
releases: [
  "0.7", "0.7.8", "0.7.9", "0.8", "1.0", "1.1", "1.2", "1.3", "1.4", "1.5", "1.6", "1.7", "1.8", "1.9",
  "1.10", "1.11", "1.12", "1.13", "1.14", "1.15", "1.16"]

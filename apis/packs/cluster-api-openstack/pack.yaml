format: 3
pack: cluster-api-openstack
title: Cluster API Provider OpenStack
guide: https://github.com/kubernetes-sigs/cluster-api-provider-openstack/tree/main/docs/book/src/topics/crd-changes
releases: [
  "0.3", "0.3.2", "0.4", "0.5", "0.6", "0.7", "0.8", "0.9", "0.10", "0.11", "0.12", "0.13", "0.14"]

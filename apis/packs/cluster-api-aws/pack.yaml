format: 3
pack: cluster-api-aws
title: Cluster API Provider AWS
guide: https://github.com/kubernetes-sigs/cluster-api-provider-aws/releases
releases: [
  "0.6", "0.6.1", "0.6.4", "0.6.5", "0.7", "1.0", "1.1", "1.2", "1.3", "1.4", "1.5", "2.0", "2.1", "2.2",
  "2.3", "2.4", "2.4.1", "2.5", "2.6", "2.7", "2.8", "2.9", "2.9.2", "2.10", "2.11"]

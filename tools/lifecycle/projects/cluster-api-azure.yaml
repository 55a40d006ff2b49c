repository: https://github.com/kubernetes-sigs/cluster-api-provider-azure
first: "0.4"
paths: [config/crd/bases]

repository: https://github.com/kubernetes-sigs/cluster-api-provider-aws
first: "0.6"
paths: [config/crd/bases]

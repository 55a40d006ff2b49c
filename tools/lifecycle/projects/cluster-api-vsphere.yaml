repository: https://github.com/kubernetes-sigs/cluster-api-provider-vsphere
first: "0.7"
paths: [config/default/crd/bases, config/supervisor/crd, config/crd/bases]
only: \.cluster\.x-k8s\.io/

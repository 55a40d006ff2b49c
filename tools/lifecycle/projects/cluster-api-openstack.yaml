repository: https://github.com/kubernetes-sigs/cluster-api-provider-openstack
first: "0.3"
paths: [config/crd/bases]
only: \.cluster\.x-k8s\.io/

repository: https://github.com/ray-project/kuberay
first: "0.6"
paths: [ray-operator/config/crd/bases]

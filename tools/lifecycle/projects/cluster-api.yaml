repository: https://github.com/kubernetes-sigs/cluster-api
first: "0.3"
paths:
  - config/crd/bases
  - core/config/crd/bases
  - bootstrap/kubeadm/config/crd/bases
  - controlplane/kubeadm/config/crd/bases
  - test/infrastructure/docker/config/crd/bases

repository: https://github.com/kubernetes-sigs/kueue
first: "0.6"
paths: [config/components/crd/bases]
corrections:
  - kinds: [Topology]
    versions: [v1beta1]
    introduced: "0.14"
    source: the changelog of 0.14; the CRD of 0.11 serves an unrelated type under this name, and that of 0.13 does not

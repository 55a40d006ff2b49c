repository: https://github.com/kubernetes-sigs/secrets-store-csi-driver
first: "0.1"
paths: [config/crd/bases]

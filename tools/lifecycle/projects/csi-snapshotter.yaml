repository: https://github.com/kubernetes-csi/external-snapshotter
first: "3.0"
paths: [client/config/crd]

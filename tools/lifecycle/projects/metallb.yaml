repository: https://github.com/metallb/metallb
first: "0.13"
paths: [config/crd/bases]

repository: https://github.com/grafana/loki
first: "0.4"
paths: [operator/config/crd/bases]
tagPrefix: operator/v

repository: https://github.com/grafana/grafana-operator
first: "4.10"
paths: [config/crd/bases]

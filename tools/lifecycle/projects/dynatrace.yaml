repository: https://github.com/Dynatrace/dynatrace-operator
first: "0.8"
paths: [config/crd/bases]

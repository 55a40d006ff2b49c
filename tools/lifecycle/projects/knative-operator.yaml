repository: https://github.com/knative/operator
first: "1.0"
paths: [config/crd/bases, config]
tagPrefix: knative-v
only: ^operator\.knative\.dev/

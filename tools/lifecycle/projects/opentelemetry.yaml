repository: https://github.com/open-telemetry/opentelemetry-operator
first: "0.90"
paths: [config/crd/bases]

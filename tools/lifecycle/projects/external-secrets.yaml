repository: https://github.com/external-secrets/external-secrets
first: "0.15"
paths: [config/crds/bases]

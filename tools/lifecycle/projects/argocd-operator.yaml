repository: https://github.com/argoproj-labs/argocd-operator
first: "0.7"
paths: [config/crd/bases]
only: /ArgoCD(Export)?$

repository: https://github.com/flux-iac/tofu-controller
first: "0.13"
paths: [config/crd/bases]
only: ^infra\.contrib\.fluxcd\.io/

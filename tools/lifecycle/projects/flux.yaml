repository: https://github.com/fluxcd/flux2
first: "0.13"
paths: [config/crd/bases]
components: manifests/crds/kustomization.yaml

repository: https://github.com/cert-manager/cert-manager
first: "0.10"
paths: [deploy/crds, deploy/charts/cert-manager/crds, deploy/manifests]
corrections:
  - groups: [cert-manager.io, acme.cert-manager.io]
    versions: [v1alpha2, v1alpha3, v1beta1]
    deprecated: "1.4"
    source: https://cert-manager.io/docs/releases/upgrading/remove-deprecated-apis/

format: 3
pack: secrets-store-csi
title: Secrets Store CSI Driver
guide: https://github.com/kubernetes-sigs/secrets-store-csi-driver/releases
releases: [
  "0.1", "0.2", "0.3", "1.0", "1.1", "1.2", "1.3", "1.4", "1.5", "1.6"]
---
# The CRDs have no conversion webhook, and their versions have the same fields.
format: 3
pack: secrets-store-csi
group: secrets-store.csi.x-k8s.io
kinds: [SecretProviderClass, SecretProviderClassPodStatus]
hub: v1
versions: {v1alpha1: []}

format: 3
pack: cert-manager
title: cert-manager
releases: [
  "0.10", "0.11", "0.12", "0.13", "0.14", "0.15", "0.16", "1.0", "1.1", "1.2", "1.3", "1.4", "1.5", "1.5.1",
  "1.6", "1.7", "1.8", "1.9", "1.10", "1.11", "1.12", "1.13", "1.14", "1.15", "1.16", "1.17", "1.18", "1.19",
  "1.20", "1.21"]
guide: https://cert-manager.io/docs/releases/upgrading/remove-deprecated-apis/
---
format: 3
fragments:
  # From 1.5.1, v1beta1 has the new names itself.
  dnsSolvers:
    - {merge: acmedns, to: acmeDNS}
    - {merge: azuredns, to: azureDNS}
    - {merge: clouddns, to: cloudDNS}

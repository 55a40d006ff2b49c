format: 3
pack: argocd-operator
title: Argo CD Operator
guide: https://github.com/argoproj-labs/argocd-operator/releases
releases: [
  "0.7", "0.8", "0.9", "0.10", "0.11", "0.12", "0.13", "0.14", "0.14.1", "0.15", "0.16", "0.17", "0.18"]
---
format: 3
pack: argocd-operator
group: argoproj.io
kind: ArgoCD
removal:
  message: v1beta1 has no spec.dex, spec.resourceCustomizations or Keycloak settings directly under spec.sso
  hint: apply it, and copy the form that the operator's webhook gives from kubectl get argocds.v1beta1.argoproj.io -o yaml

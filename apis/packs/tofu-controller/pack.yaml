format: 3
pack: tofu-controller
title: Tofu Controller
guide: https://github.com/flux-iac/tofu-controller/releases
releases: [
  "0.13", "0.14", "0.14.1", "0.15", "0.16"]
---
# The CRD has no conversion webhook, and the versions have the same fields.
format: 3
pack: tofu-controller
group: infra.contrib.fluxcd.io
kind: Terraform
hub: v1alpha2
versions: {v1alpha1: []}

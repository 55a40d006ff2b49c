format: 3
pack: silence-operator
title: Silence Operator
guide: https://github.com/giantswarm/silence-operator/blob/main/MIGRATION.md
releases: [
  "0.10", "0.11", "0.12", "0.13", "0.14", "0.15", "0.16", "0.17", "0.18", "0.19", "0.20", "0.21"]
---
format: 3
pack: silence-operator
group: monitoring.giantswarm.io
kind: Silence
removal:
  message: its successor in observability.giantswarm.io/v1alpha2 is namespaced
  hint: change the apiVersion, choose a namespace, replace each matcher's isRegex and isEqual by matchType, and remove targetTags, owner and the URLs

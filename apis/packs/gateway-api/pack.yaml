format: 3
pack: gateway-api
title: Gateway API
releases: [
  "0.5", "0.6", "0.7", "0.8", "0.15", "1.0", "1.1", "1.2", "1.3", "1.4", "1.5", "1.6"]
guide: https://github.com/kubernetes-sigs/gateway-api/tree/main/CHANGELOG
questions:
  channel:
    answers:
      standard: the cluster has the CRDs of the standard channel
      experimental: it has those of the experimental channel, with more kinds, fields and old versions
    default: standard
---
format: 3
fragments:
  experimental:
    - question: channel
      answers:
        standard:
          - forbid: .
            message: only the experimental channel of this release has this field
            hint: remove it, or answer gateway-api/channel=experimental if you install that channel

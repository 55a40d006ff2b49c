format: 3
pack: external-secrets
title: External Secrets Operator
releases: [
  "0.15", "0.16", "0.17", "0.18", "0.19", "0.20", "1.0", "1.1", "1.2", "1.3", "2.0", "2.1", "2.2", "2.3",
  "2.4", "2.5", "2.6", "2.7", "2.8", "2.9"]
guide: https://external-secrets.io/latest/introduction/stability-support
---
format: 3
fragments:
  oneRewrite:
    - forbid: dataFrom[*].rewrite[*]
      since: "0.19"
      when: size(self) != 1
      message: from 0.19, each item of rewrite takes exactly one operation
      hint: give each operation an item of its own

format: 3
pack: gatekeeper
title: Gatekeeper
guide: https://github.com/open-policy-agent/gatekeeper/releases
releases: [
  "3.4", "3.5", "3.5.1", "3.6", "3.7", "3.8", "3.9", "3.10", "3.11", "3.12", "3.13", "3.14", "3.15", "3.16",
  "3.17", "3.18", "3.19", "3.20", "3.21", "3.22", "3.23"]
---
format: 3
pack: gatekeeper
group: templates.gatekeeper.sh
kind: ConstraintTemplate
hub: v1
versions:
  v1beta1: &v1beta1
    - {default: spec.crd.spec.validation, value: {legacySchema: true}, reason: &structural v1 would require a structural schema and prune parameters}
    - {default: spec.crd.spec.validation.legacySchema, value: true, reason: *structural}
  v1alpha1: *v1beta1
---
# The CRDs have no conversion webhook, and their versions have the same fields.
format: 3
pack: gatekeeper
group: mutations.gatekeeper.sh
kinds: [Assign, AssignMetadata, ModifySet]
hub: v1
versions: {v1alpha1: [], v1beta1: []}
---
format: 3
pack: gatekeeper
group: expansion.gatekeeper.sh
kind: ExpansionTemplate
hub: v1beta1
versions: {v1alpha1: []}
---
format: 3
pack: gatekeeper
group: externaldata.gatekeeper.sh
kind: Provider
hub: v1beta1
versions: {v1alpha1: []}

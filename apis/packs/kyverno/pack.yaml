format: 3
pack: kyverno
title: Kyverno
guide: https://kyverno.io/docs/guides/migration-to-cel/
releases: [
  "1.8", "1.9", "1.10", "1.11", "1.12", "1.13", "1.14", "1.15", "1.16", "1.17", "1.18", "1.19"]
---
format: 3
pack: kyverno
group: kyverno.io
kinds: [ClusterPolicy, Policy]
removal:
  message: Kyverno plans to reject writes of this kind in 1.20, and to remove it in 1.21
  hint: rewrite each rule in CEL, as a ValidatingPolicy, MutatingPolicy, GeneratingPolicy or ImageValidatingPolicy in policies.kyverno.io
---
# The CRDs have no conversion webhook, and their versions have the same fields.
format: 3
pack: kyverno
group: kyverno.io
kinds: [CleanupPolicy, ClusterCleanupPolicy]
hub: v2
versions: {v2alpha1: [], v2beta1: []}
removal:
  message: DeletingPolicy replaces the cleanup policies
  hint: rewrite its conditions in CEL, as a DeletingPolicy or NamespacedDeletingPolicy in policies.kyverno.io
---
format: 3
pack: kyverno
group: kyverno.io
kind: PolicyException
hub: v2
versions: {v2alpha1: [], v2beta1: []}
removal:
  message: this kind makes exceptions only to the deprecated policies
  hint: once those are rewritten, write a PolicyException in policies.kyverno.io, with policyRefs and matchConditions
---
format: 3
pack: kyverno
group: kyverno.io
kind: GlobalContextEntry
hub: v2
versions: {v2alpha1: [], v2beta1: []}
---
format: 3
pack: kyverno
group: policies.kyverno.io
kinds: [DeletingPolicy, GeneratingPolicy, ImageValidatingPolicy, MutatingPolicy, PolicyException, ValidatingPolicy]
hub: v1
versions: {v1alpha1: [], v1beta1: []}
---
format: 3
pack: kyverno
group: policies.kyverno.io
kinds:
  - NamespacedDeletingPolicy
  - NamespacedGeneratingPolicy
  - NamespacedImageValidatingPolicy
  - NamespacedMutatingPolicy
  - NamespacedValidatingPolicy
hub: v1
versions: {v1beta1: []}

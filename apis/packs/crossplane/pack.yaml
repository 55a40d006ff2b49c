format: 3
pack: crossplane
title: Crossplane
guide: https://docs.crossplane.io/latest/guides/upgrade-to-crossplane-v2/
releases: [
  "1.10", "1.11", "1.12", "1.13", "1.14", "1.15", "1.16", "1.16.4", "1.17", "1.17.3", "1.18", "1.18.2", "1.19", "1.20",
  "2.0", "2.1", "2.2", "2.3"]
---
# The CRDs have no conversion webhook, and their versions have the same fields.
format: 3
pack: crossplane
group: pkg.crossplane.io
kind: Function
hub: v1
versions: {v1beta1: []}
preconditions:
  - forbid: spec.package
    since: "2.0"
    when: '!self.matches(r"^[^./]+(\.[^./]+)+/")'
    message: Crossplane 2 has no default registry
    hint: write the registry that the package comes from in front of its name
---
format: 3
pack: crossplane
group: pkg.crossplane.io
kind: FunctionRevision
hub: v1
versions: {v1beta1: []}
---
format: 3
pack: crossplane
group: pkg.crossplane.io
kinds: [Provider, Configuration]
hub: v1
versions: {}
preconditions:
  - forbid: spec.package
    since: "2.0"
    when: '!self.matches(r"^[^./]+(\.[^./]+)+/")'
    message: Crossplane 2 has no default registry
    hint: write the registry that the package comes from in front of its name
---
format: 3
pack: crossplane
group: apiextensions.crossplane.io
kind: EnvironmentConfig
hub: v1beta1
versions: {v1alpha1: []}
---
format: 3
pack: crossplane
group: apiextensions.crossplane.io
kind: Usage
hub: v1beta1
versions: {v1alpha1: []}
removal:
  message: ClusterUsage replaces this Usage
  hint: change the kind to ClusterUsage, and the apiVersion to protection.crossplane.io/v1beta1
---
format: 3
pack: crossplane
group: apiextensions.crossplane.io
kind: Composition
hub: v1
versions: {}
preconditions:
  - forbid: spec.mode
    is: [Resources]
    since: "2.0"
    message: &resources Crossplane 2 composes only with a pipeline of functions
    hint: &pipeline run crossplane beta convert pipeline-composition with the CLI of 1.20, and install function-patch-and-transform
  - {forbid: spec.resources, since: "2.0", message: *resources, hint: *pipeline}
---
format: 3
pack: crossplane
group: apiextensions.crossplane.io
kind: CompositeResourceDefinition
hub: v1
versions: {}
removal:
  message: v2 has no claims and no scope LegacyCluster, so an existing definition cannot keep its behaviour there
  hint: keep v1 for existing definitions; write a new one in v2, and move its users to it
---
format: 3
pack: crossplane
group: pkg.crossplane.io
kind: ControllerConfig
removal:
  message: DeploymentRuntimeConfig replaces ControllerConfig
  hint: run crossplane beta convert deployment-runtime with the CLI of 1.20, and name the result in each package's spec.runtimeConfigRef
---
format: 3
pack: crossplane
group: secrets.crossplane.io
kind: StoreConfig
removal:
  message: Crossplane 2 has no external secret stores
  hint: write connection details to Secrets, and copy those out with a tool such as the External Secrets Operator

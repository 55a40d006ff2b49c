name: a template with no schema stays a legacy one
input: {apiVersion: templates.gatekeeper.sh/v1beta1, kind: ConstraintTemplate, metadata: {name: a}, spec: {crd: {spec: {names: {kind: A}}}}}
output:
  apiVersion: templates.gatekeeper.sh/v1
  kind: ConstraintTemplate
  metadata: {name: a}
  spec: {crd: {spec: {names: {kind: A}, validation: {legacySchema: true}}}}
findings: [warning default-changed spec.crd.spec.validation]
---
name: a schema stays a legacy one
input: {apiVersion: templates.gatekeeper.sh/v1alpha1, kind: ConstraintTemplate, metadata: {name: a}, spec: {crd: {spec: {validation: {openAPIV3Schema: {}}}}}}
output:
  apiVersion: templates.gatekeeper.sh/v1
  kind: ConstraintTemplate
  metadata: {name: a}
  spec: {crd: {spec: {validation: {openAPIV3Schema: {}, legacySchema: true}}}}
findings: [warning default-changed spec.crd.spec.validation.legacySchema]

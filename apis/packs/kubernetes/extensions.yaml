format: 3
pack: kubernetes
group: apiextensions.k8s.io
kind: CustomResourceDefinition
hub: v1
lifecycle:
  v1beta1: {deprecated: "1.16", removed: "1.22"}
  v1: {introduced: "1.16"}
versions:
  v1beta1:
    # The API server treats a v1beta1 CRD without the annotation just as it treats one that says "unapproved".
    - default: metadata.annotations
      value: {api-approved.kubernetes.io: &unapproved "unapproved, no approval was recorded before apiextensions.k8s.io/v1"}
      when: &reserved object.?spec.?group.orValue("").matches(r"(^|\.)(k8s|kubernetes)\.io$")
      reason: &approval v1 requires an approval's URL in this group, or a note that there is none
    - {default: 'metadata.annotations["api-approved.kubernetes.io"]', value: *unapproved, when: *reserved, reason: *approval}
    - manual: spec.group
      when: >-
        self.matches(r"(^|\.)(k8s|kubernetes)\.io$") &&
        !object.?metadata.?annotations[?"api-approved.kubernetes.io"].orValue("").matches(r"^(unapproved|[a-zA-Z][a-zA-Z0-9+.-]*://[^/])")
      message: v1 reserves this group for APIs that the Kubernetes project has approved
      hint: annotate the CRD with api-approved.kubernetes.io, giving the approval's URL or a reason that starts with unapproved
    - {default: spec.scope, value: Namespaced, reason: v1 requires it}

    # Schemas are fixed where they were written, before each version gets its copy.
    - in: [spec.validation, "spec.versions[*].schema"]
      rules:
        - {default: openAPIV3Schema.type, value: object, reason: "v1 requires it, and every resource is one"}
        - cel: openAPIV3Schema
          toHub: toStructural(self)
          when: &keepsUnknownFields object.spec.?preserveUnknownFields.orValue(true) != false
        - manual: openAPIV3Schema
          when: "!isStructural(self)"
          message: v1 requires a structural schema
          hint: follow https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/#specifying-a-structural-schema
        - cel: openAPIV3Schema
          toHub: preserveUnknownFields(self)
          when: *keepsUnknownFields
    - drop: spec.preserveUnknownFields
      is: [true]
      when: has(object.spec.version) || has(object.spec.versions)
      reason: v1 says that in each schema, with x-kubernetes-preserve-unknown-fields

    - {drop: spec.versions, is: [[], null], when: has(object.spec.version), reason: it is empty}
    - default: spec.validation
      value: &schema {openAPIV3Schema: &anything {type: object, x-kubernetes-preserve-unknown-fields: true}}
      when: has(object.spec.version) && !has(object.spec.versions)
      reason: &required v1 requires a schema, and this one takes and keeps any field
    - set: spec.versions
      expression: '[{"name": item.spec.version, "served": true, "storage": true}]'
      replaces: spec.version
      when: self == null
    - {drop: spec.version, when: "self in [null, object.spec.versions[0].name]", reason: it repeats the first of spec.versions}
    - {manual: spec.version, message: it is not the first of spec.versions, hint: remove it}

    - {set: "spec.versions[*].schema", expression: object.spec.validation, replaces: spec.validation}
    - {set: "spec.versions[*].subresources", expression: object.spec.subresources, replaces: spec.subresources}
    - {set: "spec.versions[*].additionalPrinterColumns", expression: object.spec.additionalPrinterColumns, replaces: spec.additionalPrinterColumns}
    - {set: "spec.versions[*].selectableFields", expression: object.spec.selectableFields, replaces: spec.selectableFields}
    - {drop: &shared [spec.validation, spec.subresources, spec.additionalPrinterColumns, spec.selectableFields], is: [null], when: has(object.spec.versions), reason: it is empty}
    - {manual: *shared, message: "v1 has this only in each version, and no version is named here", hint: move it into spec.versions}
    - {move: "spec.versions[*].additionalPrinterColumns[*].JSONPath", to: "spec.versions[*].additionalPrinterColumns[*].jsonPath"}
    - {default: "spec.versions[*].schema", value: *schema, reason: *required}
    - {default: "spec.versions[*].schema.openAPIV3Schema", value: *anything, reason: *required}

    - in: spec.conversion
      rules:
        - {drop: conversionReviewVersions, is: [[]], reason: it is empty}
        - {move: webhookClientConfig, to: webhook.clientConfig}
        - {move: conversionReviewVersions, to: webhook.conversionReviewVersions}
        - default: webhook.conversionReviewVersions
          value: [v1beta1]
          when: item.?strategy.orValue("") == "Webhook"
          reason: v1 requires it, and this is what the webhook was sent
    - manual: spec.preserveUnknownFields
      is: [true]
      message: v1 says that in each schema, and no version is named here
      hint: remove it, and put x-kubernetes-preserve-unknown-fields in the schemas
---
format: 2
pack: kubernetes
group: apiregistration.k8s.io
kind: APIService
hub: v1
lifecycle:
  v1beta1: {deprecated: "1.19", removed: "1.22"}
  v1: {introduced: "1.10"}
versions: {v1beta1: []}

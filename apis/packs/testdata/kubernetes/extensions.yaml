name: a CRD with no schema
input:
  apiVersion: apiextensions.k8s.io/v1beta1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.org}
  spec:
    group: example.org
    names: {kind: Widget, plural: widgets}
    version: v1
    versions: []
    subresources: null
    additionalPrinterColumns: null
    selectableFields: null
output:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.org}
  spec:
    group: example.org
    names: {kind: Widget, plural: widgets}
    scope: Namespaced
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
findings:
  - warning default-changed spec.validation
  - warning default-changed spec.scope
  - warning retired-field spec.additionalPrinterColumns
  - warning retired-field spec.selectableFields
  - warning retired-field spec.subresources
  - warning retired-field spec.versions
---
name: a listed version with no schema
input:
  apiVersion: apiextensions.k8s.io/v1beta1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.org}
  spec:
    group: example.org
    names: {kind: Widget, plural: widgets}
    scope: Namespaced
    versions: [{name: v1, served: true, storage: true}]
    validation: null
output:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.org}
  spec:
    group: example.org
    names: {kind: Widget, plural: widgets}
    scope: Namespaced
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
findings:
  - warning default-changed spec.versions[0].schema
  - warning retired-field spec.validation
---
name: an empty validation
input:
  apiVersion: apiextensions.k8s.io/v1beta1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.org}
  spec:
    group: example.org
    names: {kind: Widget, plural: widgets}
    scope: Namespaced
    version: v1
    validation: {}
output:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.org}
  spec:
    group: example.org
    names: {kind: Widget, plural: widgets}
    scope: Namespaced
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
findings:
  - warning default-changed spec.validation.openAPIV3Schema
---
name: each version gets what they shared, and nothing is pruned
input:
  apiVersion: apiextensions.k8s.io/v1beta1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.org}
  spec:
    group: example.org
    names: {kind: Widget, plural: widgets}
    scope: Cluster
    preserveUnknownFields: true
    version: v1
    versions: [{name: v1, served: true, storage: true}, {name: v2, served: true, storage: false}]
    validation:
      openAPIV3Schema:
        properties:
          spec:
            type: object
            properties: {size: {type: integer}, free: {type: object, additionalProperties: true}}
    subresources: {status: {}}
    additionalPrinterColumns: [{name: Size, type: integer, JSONPath: .spec.size}]
    selectableFields: [{jsonPath: .spec.size}]
output:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.org}
  spec:
    group: example.org
    names: {kind: Widget, plural: widgets}
    scope: Cluster
    versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-preserve-unknown-fields: true
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties: {size: {type: integer}, free: {type: object, x-kubernetes-preserve-unknown-fields: true}}
      subresources: {status: {}}
      additionalPrinterColumns: [{name: Size, type: integer, jsonPath: .spec.size}]
      selectableFields: [{jsonPath: .spec.size}]
    - name: v2
      served: true
      storage: false
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-preserve-unknown-fields: true
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties: {size: {type: integer}, free: {type: object, x-kubernetes-preserve-unknown-fields: true}}
      subresources: {status: {}}
      additionalPrinterColumns: [{name: Size, type: integer, jsonPath: .spec.size}]
      selectableFields: [{jsonPath: .spec.size}]
findings:
  - warning default-changed spec.validation.openAPIV3Schema.type
  - warning retired-field spec.preserveUnknownFields
  - warning retired-field spec.version
---
name: a schema for each version
input:
  apiVersion: apiextensions.k8s.io/v1beta1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.org}
  spec:
    group: example.org
    names: {kind: Widget, plural: widgets}
    scope: Namespaced
    versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {required: [spec]}}}
    - {name: v2, served: true, storage: false, schema: {}}
output:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.org}
  spec:
    group: example.org
    names: {kind: Widget, plural: widgets}
    scope: Namespaced
    versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, required: [spec], x-kubernetes-preserve-unknown-fields: true}}}
    - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
findings:
  - warning default-changed spec.versions[0].schema.openAPIV3Schema.type
  - warning default-changed spec.versions[1].schema.openAPIV3Schema
---
name: a CRD that pruned still does
input:
  apiVersion: apiextensions.k8s.io/v1beta1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.org}
  spec:
    group: example.org
    names: {kind: Widget, plural: widgets}
    scope: Namespaced
    preserveUnknownFields: false
    version: v1
    validation: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}
    conversion: {strategy: Webhook, webhookClientConfig: {service: {namespace: default, name: a}}, conversionReviewVersions: []}
output:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.org}
  spec:
    group: example.org
    names: {kind: Widget, plural: widgets}
    scope: Namespaced
    preserveUnknownFields: false
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}}]
    conversion: {strategy: Webhook, webhook: {clientConfig: {service: {namespace: default, name: a}}, conversionReviewVersions: [v1beta1]}}
findings:
  - warning default-changed spec.conversion.webhook.conversionReviewVersions
  - warning retired-field spec.conversion.conversionReviewVersions
---
name: a conversion webhook keeps its review versions
input:
  apiVersion: apiextensions.k8s.io/v1beta1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.org}
  spec:
    group: example.org
    names: {kind: Widget, plural: widgets}
    scope: Namespaced
    preserveUnknownFields: false
    version: v1
    validation: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}
    conversion: {strategy: Webhook, webhookClientConfig: {service: {namespace: default, name: a}}, conversionReviewVersions: [v1]}
output:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.org}
  spec:
    group: example.org
    names: {kind: Widget, plural: widgets}
    scope: Namespaced
    preserveUnknownFields: false
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}}]
    conversion: {strategy: Webhook, webhook: {clientConfig: {service: {namespace: default, name: a}}, conversionReviewVersions: [v1]}}
---
name: fields with no type take the same values
input:
  apiVersion: apiextensions.k8s.io/v1beta1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.org}
  spec:
    group: example.org
    names: {kind: Widget, plural: widgets}
    scope: Namespaced
    version: v1
    validation:
      openAPIV3Schema:
        type: object
        properties:
          metadata: {}
          spec:
            required: [size]
            properties:
              size: {anyOf: [{type: string}, {type: integer}]}
              tags: {type: array}
output:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.org}
  spec:
    group: example.org
    names: {kind: Widget, plural: widgets}
    scope: Namespaced
    versions:
      - name: v1
        served: true
        storage: true
        schema:
          openAPIV3Schema:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              metadata: {type: object}
              spec:
                required: [size]
                nullable: true
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  size: {anyOf: [{type: integer}, {type: string}], x-kubernetes-int-or-string: true}
                  tags: {type: array, items: {nullable: true, x-kubernetes-preserve-unknown-fields: true}}
---
name: a choice of types that no structural schema has
input:
  apiVersion: apiextensions.k8s.io/v1beta1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.org}
  spec:
    group: example.org
    names: {kind: Widget, plural: widgets}
    scope: Namespaced
    version: v1
    validation: {openAPIV3Schema: {type: object, properties: {spec: {anyOf: [{type: string}, {type: boolean}]}}}}
findings:
  - error manual-step spec.validation.openAPIV3Schema
---
name: a type that does not exist
input:
  apiVersion: apiextensions.k8s.io/v1beta1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.org}
  spec:
    group: example.org
    names: {kind: Widget, plural: widgets}
    scope: Namespaced
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {paused: {type: bool}}}}}]
findings:
  - error manual-step spec.versions[0].schema.openAPIV3Schema
---
name: a group of the Kubernetes project
input:
  apiVersion: apiextensions.k8s.io/v1beta1
  kind: CustomResourceDefinition
  metadata: {name: widgets.widgets.k8s.io}
  spec:
    group: widgets.k8s.io
    names: {kind: Widget, plural: widgets}
    scope: Namespaced
    version: v1
output:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: widgets.widgets.k8s.io
    annotations: {api-approved.kubernetes.io: "unapproved, no approval was recorded before apiextensions.k8s.io/v1"}
  spec:
    group: widgets.k8s.io
    names: {kind: Widget, plural: widgets}
    scope: Namespaced
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
findings:
  - warning default-changed metadata.annotations
  - warning default-changed spec.validation
---
name: a group of the Kubernetes project, with other annotations
input:
  apiVersion: apiextensions.k8s.io/v1beta1
  kind: CustomResourceDefinition
  metadata: {name: widgets.kubernetes.io, annotations: {team: shop}}
  spec: {group: kubernetes.io, names: {kind: Widget, plural: widgets}, scope: Cluster, version: v1}
output:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: widgets.kubernetes.io
    annotations: {team: shop, api-approved.kubernetes.io: "unapproved, no approval was recorded before apiextensions.k8s.io/v1"}
  spec:
    group: kubernetes.io
    names: {kind: Widget, plural: widgets}
    scope: Cluster
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
findings:
  - warning default-changed metadata.annotations.api-approved.kubernetes.io
  - warning default-changed spec.validation
---
name: an approval that is neither a URL nor a reason
input:
  apiVersion: apiextensions.k8s.io/v1beta1
  kind: CustomResourceDefinition
  metadata: {name: widgets.widgets.k8s.io, annotations: {api-approved.kubernetes.io: "yes"}}
  spec:
    group: widgets.k8s.io
    names: {kind: Widget, plural: widgets}
    scope: Namespaced
    version: v1
findings:
  - error manual-step spec.group
---
name: a group that says it is unapproved
input:
  apiVersion: apiextensions.k8s.io/v1beta1
  kind: CustomResourceDefinition
  metadata: {name: widgets.widgets.k8s.io, annotations: {api-approved.kubernetes.io: "unapproved, an experiment"}}
  spec:
    group: widgets.k8s.io
    names: {kind: Widget, plural: widgets}
    scope: Namespaced
    version: v1
output:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: widgets.widgets.k8s.io, annotations: {api-approved.kubernetes.io: "unapproved, an experiment"}}
  spec:
    group: widgets.k8s.io
    names: {kind: Widget, plural: widgets}
    scope: Namespaced
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
findings:
  - warning default-changed spec.validation
---
name: a version that is not the first
input:
  apiVersion: apiextensions.k8s.io/v1beta1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.org}
  spec:
    group: example.org
    names: {kind: Widget, plural: widgets}
    scope: Namespaced
    version: v2
    versions: [{name: v1, served: true, storage: true}]
findings:
  - error manual-step spec.version
---
name: shared fields with no version to take them
input:
  apiVersion: apiextensions.k8s.io/v1beta1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.org}
  spec:
    group: example.org
    names: {kind: Widget, plural: widgets}
    scope: Namespaced
    preserveUnknownFields: true
    validation: {}
    subresources: {status: {}}
    additionalPrinterColumns: []
    selectableFields: []
findings:
  - error manual-step spec.validation
  - error manual-step spec.subresources
  - error manual-step spec.additionalPrinterColumns
  - error manual-step spec.selectableFields
  - error manual-step spec.preserveUnknownFields
---
name: an APIService is relabelled
input:
  apiVersion: apiregistration.k8s.io/v1beta1
  kind: APIService
  metadata: {name: v1.example.org}
  spec:
    group: example.org
    version: v1
    groupPriorityMinimum: 100
    versionPriority: 100
output:
  apiVersion: apiregistration.k8s.io/v1
  kind: APIService
  metadata: {name: v1.example.org}
  spec:
    group: example.org
    version: v1
    groupPriorityMinimum: 100
    versionPriority: 100

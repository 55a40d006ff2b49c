name: an EventListener with inline interceptors
input:
  apiVersion: triggers.tekton.dev/v1alpha1
  kind: EventListener
  metadata: {name: a}
  spec:
    replicas: 2
    serviceType: NodePort
    podTemplate: {nodeSelector: {pool: ci}}
    triggers:
      - interceptors:
          - github: {secretRef: {secretName: hook, secretKey: token}, eventTypes: [push]}
          - {name: main only, cel: {filter: "body.ref == 'refs/heads/main'"}}
          - gitlab: {}
          - {ref: {name: custom}, params: [{name: a, value: b}]}
        bindings: [{ref: push}, {name: url, value: $(body.url)}]
        template: {ref: build}
output:
  apiVersion: triggers.tekton.dev/v1beta1
  kind: EventListener
  metadata: {name: a}
  spec:
    triggers:
      - interceptors:
          - params: [{name: eventTypes, value: [push]}, {name: secretRef, value: {secretName: hook, secretKey: token}}]
            ref: {name: github}
          - {name: main only, params: [{name: filter, value: body.ref == 'refs/heads/main'}], ref: {name: cel}}
          - {ref: {name: gitlab}}
          - {ref: {name: custom}, params: [{name: a, value: b}]}
        bindings: [{ref: push}, {name: url, value: $(body.url)}]
        template: {ref: build}
    resources:
      kubernetesResource: {replicas: 2, serviceType: NodePort, spec: {template: {spec: {nodeSelector: {pool: ci}}}}}
---
name: an EventListener with an empty pod template
input:
  apiVersion: triggers.tekton.dev/v1alpha1
  kind: EventListener
  metadata: {name: a}
  spec: {podTemplate: {}, triggers: [{triggerRef: a}]}
output:
  apiVersion: triggers.tekton.dev/v1beta1
  kind: EventListener
  metadata: {name: a}
  spec: {triggers: [{triggerRef: a}]}
---
name: a Trigger that v1beta1 cannot hold
input:
  apiVersion: triggers.tekton.dev/v1alpha1
  kind: Trigger
  metadata: {name: a}
  spec:
    interceptors: [{github: {eventTypes: [push]}, cel: {filter: "true"}}]
    bindings: [{name: push}]
    template: {name: build}
findings:
  - error manual-step spec.interceptors[0]
  - error manual-step spec.bindings[0].name
  - error manual-step spec.template.name
---
name: a TriggerBinding
input:
  apiVersion: triggers.tekton.dev/v1alpha1
  kind: TriggerBinding
  metadata: {name: a}
  spec: {params: [{name: url, value: $(body.url)}]}
output:
  apiVersion: triggers.tekton.dev/v1beta1
  kind: TriggerBinding
  metadata: {name: a}
  spec: {params: [{name: url, value: $(body.url)}]}

format: 3
pack: tekton-triggers
fragments:
  # v1alpha1's webhook turned an inline interceptor into a reference with params. v1beta1 has only that form.
  interceptor:
    - manual: .
      when: >-
        cel.bind(inline, ["github", "gitlab", "bitbucket", "cel"].filter(name, self[?name].orValue(null) != null),
          size(inline) > 1 || size(inline) == 1 && (self.?ref.?name.orValue("") != "" || size(self.?params.orValue([])) > 0))
      message: it has an inline interceptor beside another one, a ref or params, and Triggers used only one of them
      hint: give each interceptor an item of its own
    - set: ref
      when: '["github", "gitlab", "bitbucket", "cel"].exists(name, item[?name].orValue(null) != null)'
      expression: '{"name": ["github", "gitlab", "bitbucket", "cel"].filter(name, item[?name].orValue(null) != null)[0]}'
      wins: source
    - set: params
      expression: >-
        cel.bind(settings, item[?item.ref.name].orValue({}),
          settings.filter(name, settings[name] != null).map(name, {"name": name, "value": settings[name]}))
      replaces: [github, gitlab, bitbucket, cel]
    - {dropEmpty: [github, gitlab, bitbucket, cel, params]}

  trigger:
    - {use: interceptor, in: "interceptors[*]"}
    # Early releases named templates and bindings where later ones refer to them.
    - {manual: template.name, message: v1beta1 refers to a template with ref, hint: rename it to ref}
    - manual: bindings[*].name
      when: '!has(item.ref) && !has(item.value)'
      message: v1beta1 reads a name only beside a value
      hint: rename it to ref if it names a TriggerBinding, or list the params of spec as bindings with name and value
---
format: 3
pack: tekton-triggers
group: triggers.tekton.dev
kind: EventListener
hub: v1beta1
versions:
  v1alpha1:
    - {use: trigger, in: "spec.triggers[*]"}
    - {merge: spec.replicas, to: spec.resources.kubernetesResource.replicas}
    - {merge: spec.serviceType, to: spec.resources.kubernetesResource.serviceType}
    - {dropEmpty: spec.podTemplate}
    - {merge: spec.podTemplate, to: spec.resources.kubernetesResource.spec.template.spec}
---
format: 3
pack: tekton-triggers
group: triggers.tekton.dev
kind: Trigger
hub: v1beta1
versions:
  v1alpha1:
    - {use: trigger, in: spec}
---
format: 3
pack: tekton-triggers
group: triggers.tekton.dev
kinds: [TriggerTemplate, TriggerBinding, ClusterTriggerBinding]
hub: v1beta1
versions:
  v1alpha1: []

format: 3
pack: tekton-triggers
group: triggers.tekton.dev
lifecycles:
  ClusterInterceptor:
    v1alpha1: {stored: "0.14"}
  ClusterTriggerBinding:
    v1alpha1: {stored: "0.14"}
    v1beta1: {introduced: "0.15", stored: "0.15"}
  EventListener:
    v1alpha1: {stored: "0.14"}
    v1beta1: {introduced: "0.15", stored: "0.15"}
  Interceptor:
    v1alpha1: {introduced: "0.22", stored: "0.22"}
  Trigger:
    v1alpha1: {stored: "0.14"}
    v1beta1: {introduced: "0.15", stored: "0.15"}
  TriggerBinding:
    v1alpha1: {stored: "0.14"}
    v1beta1: {introduced: "0.15", stored: "0.15"}
  TriggerTemplate:
    v1alpha1: {stored: "0.14"}
    v1beta1: {introduced: "0.15", stored: "0.15"}

format: 3
pack: kubernetes
group: admissionregistration.k8s.io
kinds: [MutatingWebhookConfiguration, ValidatingWebhookConfiguration]
hub: v1
lifecycle:
  v1beta1: {introduced: "1.9", deprecated: "1.16", removed: "1.22"}
  v1: {introduced: "1.16"}
versions:
  v1beta1:
    - in: webhooks[*]
      rules:
        - question: defaults
          answers:
            old:
              - {default: failurePolicy, value: Ignore, reason: v1 defaults to Fail}
              - {default: matchPolicy, value: Exact, reason: v1 defaults to Equivalent}
              - {default: timeoutSeconds, value: 30, reason: v1 defaults to 10}
        - {drop: admissionReviewVersions, is: [[]], reason: it is empty}
        - {default: admissionReviewVersions, value: [v1beta1], reason: "v1 requires it, and this is what the webhook was sent"}
        - require: sideEffects
          message: &effects v1 takes only webhooks that change nothing else in a dry run
          hint: &declare write None if the webhook has no side effects, or NoneOnDryRun if it skips them in a dry run
        - {manual: sideEffects, is: [Unknown, Some], message: *effects, hint: *declare}
        - manual: name
          when: size(object.webhooks.filter(other, other.?name.orValue("") == self)) > 1
          message: v1 requires each webhook to have a name of its own
          hint: rename one
---
format: 3
pack: kubernetes
group: admissionregistration.k8s.io
kind: ValidatingAdmissionPolicy
hub: v1
lifecycle:
  v1alpha1: {introduced: "1.26", deprecated: "1.29", removed: "1.32"}
  v1beta1: {introduced: "1.28", deprecated: "1.31", removed: "1.34"}
  v1: {introduced: "1.30"}
versions: {v1alpha1: [], v1beta1: []}
---
format: 3
pack: kubernetes
group: admissionregistration.k8s.io
kind: ValidatingAdmissionPolicyBinding
hub: v1
lifecycle:
  v1alpha1: {introduced: "1.26", deprecated: "1.29", removed: "1.32"}
  v1beta1: {introduced: "1.28", deprecated: "1.31", removed: "1.34"}
  v1: {introduced: "1.30"}
versions:
  v1alpha1:
    - {default: spec.paramRef.parameterNotFoundAction, value: Deny, reason: later versions require it}
    - {default: spec.validationActions, value: [Deny], reason: "later versions require it, and a binding without it denied"}
  v1beta1: []
---
format: 3
pack: kubernetes
group: admissionregistration.k8s.io
kind: MutatingAdmissionPolicy
hub: v1
lifecycle:
  v1alpha1: {introduced: "1.32", deprecated: "1.35"}
  v1beta1: {introduced: "1.34", deprecated: "1.37"}
  v1: {introduced: "1.36"}
versions: {v1alpha1: [], v1beta1: []}
---
format: 3
pack: kubernetes
group: admissionregistration.k8s.io
kind: MutatingAdmissionPolicyBinding
hub: v1
lifecycle:
  v1alpha1: {introduced: "1.32", deprecated: "1.35"}
  v1beta1: {introduced: "1.34", deprecated: "1.37"}
  v1: {introduced: "1.36"}
versions:
  v1alpha1:
    - {default: spec.paramRef.parameterNotFoundAction, value: Deny, reason: later versions require it}
  v1beta1: []

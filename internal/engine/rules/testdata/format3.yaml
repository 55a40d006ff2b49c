# A pack in format 3, as its first release read it. Never change this file.
format: 3
pack: shop
title: The Shop operator
guide: https://shop.example.org/upgrade
releases: ["1.0", "1.0.3", "1.1", "2.0", "3.0"]
questions:
  discounts:
    answers: {keep: activates the discounts, drop: removes them}
  channel:
    answers: {standard: is the stable CRDs, experimental: is all of them}
    default: standard
---
format: 3
pack: shop
group: example.org
lifecycles:
  Route:
    v1alpha1: {removed: "1.1"}
    v1beta1: {deprecated: "1.1", removed: "2.0", stored: "1.0"}
    v1: {introduced: "1.1", backported: ["1.0.3"], stored: "2.0", removedFields: {spec.legacy: "3.0"}}
  Basket:
    v1alpha1: {deprecated: "2.0", removed: "3.0"}
    v1: {introduced: "1.1"}
  Coupon:
    v1: {deprecated: "2.0", removed: "3.0"}
---
format: 3
pack: shop
group: example.org
answer: channel=standard
lifecycles:
  Basket:
    v1alpha1: {served: false}
---
format: 3
pack: shop
group: legacy.example.org
lifecycles:
  Route:
    v1beta1: {removed: "1.1"}
---
format: 3
pack: shop
group: example.org
kind: Coupon
removal: {message: Voucher replaces Coupon, hint: write a Voucher}
---
format: 3
pack: shop
group: example.org
kind: Route
hub: v1
preconditions:
  - {forbid: 'metadata.annotations["example.org/old"]', since: "2.0", message: the operator exits, hint: remove it}
  - {forbid: spec.template, when: 'self.contains(".Updated")', message: it stalls}
  - {require: "spec.backend.service.name", since: "3.0", message: it has no default}
versions:
  v1beta1: &v1beta1
    - {use: backend, in: [spec.backend, "spec.paths[*].backend"]}
    - question: discounts
      answers:
        keep: [{move: spec.discount, to: spec.rebate}]
        drop: [{drop: spec.discount, reason: it was ignored}]
      unanswered:
        - {manual: spec.discount, code: revived-field, message: it would take effect}
    - {retype: spec.config, from: yaml, to: object}
    - {values: spec.mode, pairs: [[Idle, WhenIdle]]}
    - {drop: spec.validation, reason: nothing reads it}
    - {drop: spec.owner, stillValid: true, reason: nothing reads it}
    - {default: "spec.paths[*].type", value: Loose, reason: v1 requires it}
    - {default: spec.syntax, value: v2, since: "3.0", reason: the default changed}
    - {merge: 'metadata.annotations["example.org/pin"]', to: spec.pin}
  legacy.example.org/v1beta1: *v1beta1
---
format: 3
fragments:
  backend:
    - {move: serviceName, to: service.name}
    - {move: servicePort, to: service.port}
    - cel: service.port
      toHub: '{"number": self}'
      fromHub: self.number

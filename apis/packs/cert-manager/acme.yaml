format: 3
pack: cert-manager
group: acme.cert-manager.io
kind: Order
hub: v1
versions:
  v1beta1: []
  v1alpha3: &v1alpha3
    - {require: spec, message: newer versions require it, hint: "add one, or delete the object"}
    - {move: spec.csr, to: spec.request}
  v1alpha2: *v1alpha3
---
format: 3
pack: cert-manager
group: acme.cert-manager.io
kind: Challenge
hub: v1
versions:
  v1beta1: &v1beta1
    - {use: dnsSolvers, in: spec.solver.dns01}
  v1alpha3: &v1alpha3
    - {require: spec, message: newer versions require it, hint: "add one, or delete the object"}
    - {move: spec.authzURL, to: spec.authorizationURL}
    - {values: spec.type, pairs: [[http-01, HTTP-01], [dns-01, DNS-01]]}
    - *v1beta1
  v1alpha2: *v1alpha3

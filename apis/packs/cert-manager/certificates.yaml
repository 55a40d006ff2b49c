format: 3
pack: cert-manager
group: cert-manager.io
kind: Certificate
hub: v1
versions:
  v1beta1: &v1beta1
    - {move: spec.emailSANs, to: spec.emailAddresses}
    - {move: spec.uriSANs, to: spec.uris}
  v1alpha3: &v1alpha3
    - {require: spec, message: newer versions require it, hint: "add one, or delete the object"}
    - {values: spec.keyAlgorithm, pairs: [[rsa, RSA], [ecdsa, ECDSA]]}
    - {values: spec.keyEncoding, pairs: [[pkcs1, PKCS1], [pkcs8, PKCS8]]}
    - {move: spec.keyAlgorithm, to: spec.privateKey.algorithm}
    - {move: spec.keyEncoding, to: spec.privateKey.encoding}
    - {move: spec.keySize, to: spec.privateKey.size}
    - *v1beta1
  v1alpha2:
    - {move: spec.organization, to: spec.subject.organizations}
    - *v1alpha3
---
format: 3
pack: cert-manager
group: cert-manager.io
kind: CertificateRequest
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
group: cert-manager.io
kinds: [Issuer, ClusterIssuer]
hub: v1
versions:
  v1beta1: &v1beta1
    - {use: dnsSolvers, in: "spec.acme.solvers[*].dns01"}
  v1alpha3: &v1alpha3
    - {require: spec, message: newer versions require it, hint: "add one, or delete the object"}
    - *v1beta1
  v1alpha2: *v1alpha3
---
format: 3
pack: cert-manager
group: certmanager.k8s.io
kinds: [Certificate, CertificateRequest, Challenge, ClusterIssuer, Issuer, Order]
removal:
  message: cert-manager 0.11 moved to the group cert-manager.io, and renamed its annotations too
  hint: >-
    move any ACME configuration to the issuer's spec.acme.solvers, change the apiVersion to cert-manager.io/v1alpha2 and convert again;
    see https://cert-manager.io/docs/releases/upgrading/upgrading-0.10-0.11/

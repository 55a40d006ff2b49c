name: a v1alpha2 Certificate
input:
  apiVersion: cert-manager.io/v1alpha2
  kind: Certificate
  metadata: {name: a}
  spec:
    secretName: tls
    issuerRef: {name: ca}
    organization: [Shop]
    subject: {countries: [NZ]}
    keyAlgorithm: ecdsa
    keyEncoding: pkcs8
    keySize: 256
    privateKey: {rotationPolicy: Always}
    emailSANs: [a@example.org]
    uriSANs: ["spiffe://example.org/a"]
output:
  apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata: {name: a}
  spec:
    secretName: tls
    issuerRef: {name: ca}
    subject: {countries: [NZ], organizations: [Shop]}
    privateKey: {rotationPolicy: Always, algorithm: ECDSA, encoding: PKCS8, size: 256}
    emailAddresses: [a@example.org]
    uris: ["spiffe://example.org/a"]
---
name: 0.16 ends at v1beta1
for: "0.16"
input:
  apiVersion: cert-manager.io/v1alpha3
  kind: Certificate
  metadata: {name: a}
  spec: {secretName: tls, issuerRef: {name: ca}, keyAlgorithm: rsa, keyEncoding: pkcs1, emailSANs: [a@example.org]}
output:
  apiVersion: cert-manager.io/v1beta1
  kind: Certificate
  metadata: {name: a}
  spec: {secretName: tls, issuerRef: {name: ca}, privateKey: {algorithm: RSA, encoding: PKCS1}, emailSANs: [a@example.org]}
---
name: a CertificateRequest
input:
  apiVersion: cert-manager.io/v1alpha2
  kind: CertificateRequest
  metadata: {name: a}
  spec: {csr: Y3Ny, issuerRef: {name: ca}}
output:
  apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  metadata: {name: a}
  spec: {request: Y3Ny, issuerRef: {name: ca}}
---
name: the solvers of a ClusterIssuer
input:
  apiVersion: cert-manager.io/v1alpha2
  kind: ClusterIssuer
  metadata: {name: a}
  spec:
    acme:
      server: https://acme.example.org
      privateKeySecretRef: {name: account}
      solvers:
        - dns01: {acmedns: {host: dns.example.org, accountSecretRef: {name: dns}}}
        - dns01: {azuredns: {resourceGroupName: dns, subscriptionID: one}}
        - dns01: {clouddns: {project: shop}}
        - http01: {ingress: {class: nginx}}
output:
  apiVersion: cert-manager.io/v1
  kind: ClusterIssuer
  metadata: {name: a}
  spec:
    acme:
      server: https://acme.example.org
      privateKeySecretRef: {name: account}
      solvers:
        - dns01: {acmeDNS: {host: dns.example.org, accountSecretRef: {name: dns}}}
        - dns01: {azureDNS: {resourceGroupName: dns, subscriptionID: one}}
        - dns01: {cloudDNS: {project: shop}}
        - http01: {ingress: {class: nginx}}
---
name: an empty selfSigned stays
input:
  apiVersion: cert-manager.io/v1beta1
  kind: Issuer
  metadata: {name: a}
  spec: {selfSigned: {}}
output:
  apiVersion: cert-manager.io/v1
  kind: Issuer
  metadata: {name: a}
  spec: {selfSigned: {}}
---
name: no spec in Certificate
input:
  apiVersion: cert-manager.io/v1alpha3
  kind: Certificate
  metadata: {name: a}
findings:
  - error manual-step spec
---
name: no spec in CertificateRequest
input:
  apiVersion: cert-manager.io/v1alpha3
  kind: CertificateRequest
  metadata: {name: a}
findings:
  - error manual-step spec
---
name: no spec in Issuer
input:
  apiVersion: cert-manager.io/v1alpha3
  kind: Issuer
  metadata: {name: a}
findings:
  - error manual-step spec
---
name: an Order
input:
  apiVersion: acme.cert-manager.io/v1alpha3
  kind: Order
  metadata: {name: a}
  spec: {csr: Y3Ny, issuerRef: {name: ca}}
output:
  apiVersion: acme.cert-manager.io/v1
  kind: Order
  metadata: {name: a}
  spec: {request: Y3Ny, issuerRef: {name: ca}}
---
name: a DNS Challenge
input:
  apiVersion: acme.cert-manager.io/v1alpha2
  kind: Challenge
  metadata: {name: a}
  spec:
    authzURL: https://acme.example.org/1
    type: dns-01
    solver: {dns01: {clouddns: {project: shop}}}
output:
  apiVersion: acme.cert-manager.io/v1
  kind: Challenge
  metadata: {name: a}
  spec:
    authorizationURL: https://acme.example.org/1
    type: DNS-01
    solver: {dns01: {cloudDNS: {project: shop}}}
---
name: an HTTP Challenge
input:
  apiVersion: acme.cert-manager.io/v1alpha3
  kind: Challenge
  metadata: {name: a}
  spec: {type: http-01, solver: {http01: {}}}
output:
  apiVersion: acme.cert-manager.io/v1
  kind: Challenge
  metadata: {name: a}
  spec: {type: HTTP-01, solver: {http01: {}}}
---
name: a Challenge for acmedns
input:
  apiVersion: acme.cert-manager.io/v1beta1
  kind: Challenge
  metadata: {name: a}
  spec: {solver: {dns01: {acmedns: {host: dns.example.org}}}}
output:
  apiVersion: acme.cert-manager.io/v1
  kind: Challenge
  metadata: {name: a}
  spec: {solver: {dns01: {acmeDNS: {host: dns.example.org}}}}
---
name: a Challenge for azuredns
input:
  apiVersion: acme.cert-manager.io/v1beta1
  kind: Challenge
  metadata: {name: a}
  spec: {solver: {dns01: {azuredns: {subscriptionID: one}}}}
output:
  apiVersion: acme.cert-manager.io/v1
  kind: Challenge
  metadata: {name: a}
  spec: {solver: {dns01: {azureDNS: {subscriptionID: one}}}}
---
name: no spec in Order
input:
  apiVersion: acme.cert-manager.io/v1alpha2
  kind: Order
  metadata: {name: a}
findings:
  - error manual-step spec
---
name: no spec in Challenge
input:
  apiVersion: acme.cert-manager.io/v1alpha2
  kind: Challenge
  metadata: {name: a}
findings:
  - error manual-step spec
---
name: the first group blocks
object: {apiVersion: certmanager.k8s.io/v1alpha1, kind: ClusterIssuer, metadata: {name: a}, spec: {selfSigned: {}}}
findings: [error removed-version apiVersion]
---
name: a v1beta1 issuer of 1.5.1 already has the new names
input: {apiVersion: cert-manager.io/v1beta1, kind: Issuer, metadata: {name: a}, spec: &spec {acme: {solvers: [{dns01: {cloudDNS: {project: p}}}]}}}
output: {apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: a}, spec: *spec}

name: an HTTPRoute is relabelled
input:
  apiVersion: gateway.networking.k8s.io/v1beta1
  kind: HTTPRoute
  metadata: {name: a}
  spec: {rules: [{backendRefs: [{name: shop, port: 443}]}]}
output:
  apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  metadata: {name: a}
  spec: {rules: [{backendRefs: [{name: shop, port: 443}]}]}
---
name: 0.8 has no v1
for: "0.8"
input:
  apiVersion: gateway.networking.k8s.io/v1alpha2
  kind: HTTPRoute
  metadata: {name: a}
  spec: {rules: [{backendRefs: [{name: shop, port: 443}]}]}
output:
  apiVersion: gateway.networking.k8s.io/v1beta1
  kind: HTTPRoute
  metadata: {name: a}
  spec: {rules: [{backendRefs: [{name: shop, port: 443}]}]}
---
name: a GRPCRoute is relabelled
input:
  apiVersion: gateway.networking.k8s.io/v1alpha2
  kind: GRPCRoute
  metadata: {name: a}
  spec: {rules: [{backendRefs: [{name: shop, port: 443}]}]}
output:
  apiVersion: gateway.networking.k8s.io/v1
  kind: GRPCRoute
  metadata: {name: a}
  spec: {rules: [{backendRefs: [{name: shop, port: 443}]}]}
---
name: a GRPCRoute with no spec
input:
  apiVersion: gateway.networking.k8s.io/v1alpha2
  kind: GRPCRoute
  metadata: {name: a}
  status: {parents: [{controllerName: example.org/a}]}
findings:
  - error manual-step spec
  - error manual-step status.parents[0].conditions
---
name: a ReferenceGrant goes to v1beta1 before 1.5
for: "1.4"
input:
  apiVersion: gateway.networking.k8s.io/v1alpha2
  kind: ReferenceGrant
  metadata: {name: a}
  spec: {from: [{group: "", kind: Pod, namespace: b}], to: [{group: "", kind: Secret}]}
output:
  apiVersion: gateway.networking.k8s.io/v1beta1
  kind: ReferenceGrant
  metadata: {name: a}
  spec: {from: [{group: "", kind: Pod, namespace: b}], to: [{group: "", kind: Secret}]}
---
name: a ReferenceGrant with no spec
input:
  apiVersion: gateway.networking.k8s.io/v1beta1
  kind: ReferenceGrant
  metadata: {name: a}
findings:
  - error manual-step spec
---
name: a TCPRoute with one rule
input:
  apiVersion: gateway.networking.k8s.io/v1alpha2
  kind: TCPRoute
  metadata: {name: a}
  spec: {rules: [{backendRefs: [{name: shop, port: 443}]}]}
output:
  apiVersion: gateway.networking.k8s.io/v1
  kind: TCPRoute
  metadata: {name: a}
  spec: {rules: [{backendRefs: [{name: shop, port: 443}]}]}
---
name: a UDPRoute with two rules
input:
  apiVersion: gateway.networking.k8s.io/v1alpha2
  kind: UDPRoute
  metadata: {name: a}
  spec: {rules: [{backendRefs: [{name: a, port: 1}]}, {backendRefs: [{name: b, port: 1}]}]}
findings:
  - error manual-step spec.rules
---
name: a TCPRoute with no backend
input:
  apiVersion: gateway.networking.k8s.io/v1alpha2
  kind: TCPRoute
  metadata: {name: a}
  spec: {rules: [{}]}
findings:
  - error manual-step spec.rules[0].backendRefs
---
name: a TLSRoute with names
input:
  apiVersion: gateway.networking.k8s.io/v1alpha2
  kind: TLSRoute
  metadata: {name: a}
  spec: {hostnames: ["*.example.org", 10.0.0.1.example.org], rules: [{backendRefs: [{name: shop, port: 443}]}]}
output:
  apiVersion: gateway.networking.k8s.io/v1
  kind: TLSRoute
  metadata: {name: a}
  spec: {hostnames: ["*.example.org", 10.0.0.1.example.org], rules: [{backendRefs: [{name: shop, port: 443}]}]}
---
name: a TLSRoute for every name
input:
  apiVersion: gateway.networking.k8s.io/v1alpha2
  kind: TLSRoute
  metadata: {name: a}
  spec: {rules: [{backendRefs: [{name: shop, port: 443}]}]}
findings:
  - error manual-step spec.hostnames
---
name: a TLSRoute with an empty list of names and no backend
input:
  apiVersion: gateway.networking.k8s.io/v1alpha2
  kind: TLSRoute
  metadata: {name: a}
  spec: {hostnames: [], rules: [{}]}
findings:
  - error manual-step spec.hostnames
  - error manual-step spec.rules[0].backendRefs
---
name: a TLSRoute with an address and two rules
input:
  apiVersion: gateway.networking.k8s.io/v1alpha2
  kind: TLSRoute
  metadata: {name: a}
  spec:
    hostnames: [shop, 192.0.2.1]
    rules: [{backendRefs: [{name: a, port: 1}]}, {backendRefs: [{name: b, port: 1}]}]
findings:
  - error manual-step spec.hostnames[1]
  - error manual-step spec.rules
---
name: a BackendTLSPolicy with its own certificates
input:
  apiVersion: gateway.networking.k8s.io/v1alpha2
  kind: BackendTLSPolicy
  metadata: {name: a, namespace: web}
  spec:
    targetRef: {group: "", kind: Service, name: shop, namespace: web, sectionName: https}
    tls: {hostname: shop, caCertRefs: [{group: "", kind: ConfigMap, name: ca}]}
output:
  apiVersion: gateway.networking.k8s.io/v1
  kind: BackendTLSPolicy
  metadata: {name: a, namespace: web}
  spec:
    targetRefs: [{group: "", kind: Service, name: shop, sectionName: https}]
    validation: {hostname: shop, caCertificateRefs: [{group: "", kind: ConfigMap, name: ca}]}
findings:
  - warning retired-field spec.targetRef.namespace
---
name: a BackendTLSPolicy goes to v1alpha3 before 1.4
for: "1.3"
answers: [gateway-api/channel=experimental]
input:
  apiVersion: gateway.networking.k8s.io/v1alpha2
  kind: BackendTLSPolicy
  metadata: {name: a}
  spec:
    targetRef: {group: "", kind: Service, name: shop}
    tls: {hostname: shop, wellKnownCACerts: System}
output:
  apiVersion: gateway.networking.k8s.io/v1alpha3
  kind: BackendTLSPolicy
  metadata: {name: a}
  spec:
    targetRefs: [{group: "", kind: Service, name: shop}]
    validation: {hostname: shop, wellKnownCACertificates: System}
---
name: a BackendTLSPolicy for another namespace
input:
  apiVersion: gateway.networking.k8s.io/v1alpha2
  kind: BackendTLSPolicy
  metadata: {name: a, namespace: web}
  spec:
    targetRef: {group: "", kind: Service, name: shop, namespace: other}
    tls: {hostname: shop, wellKnownCACerts: System}
findings:
  - error manual-step spec.targetRef.namespace
---
name: a BackendTLSPolicy with half a status
input:
  apiVersion: gateway.networking.k8s.io/v1alpha2
  kind: BackendTLSPolicy
  metadata: {name: a}
  status: {ancestors: [{controllerName: example.org/a}]}
findings:
  - error manual-step status.ancestors[0].conditions
---
name: the standard channel of 1.5 does not serve a v1alpha2 TLSRoute
for: "1.5"
object: {apiVersion: gateway.networking.k8s.io/v1alpha2, kind: TLSRoute, metadata: {name: a}, spec: {hostnames: [a.example.org]}}
findings: [error removed-version apiVersion]
---
name: the experimental channel of 1.5 serves it
for: "1.5"
answers: [gateway-api/channel=experimental]
object: {apiVersion: gateway.networking.k8s.io/v1alpha2, kind: TLSRoute, metadata: {name: a}, spec: {hostnames: [a.example.org]}}
---
name: the first group is gone
input: {apiVersion: networking.x-k8s.io/v1alpha1, kind: Gateway, metadata: {name: a}}
findings: [error manual-step apiVersion]
---
name: the standard channel of 1.3 lacks these fields
for: "1.3"
object: {apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: a}, spec: {rules: [{name: a, retry: {attempts: 1}, timeouts: {}}]}}
findings: ["error unmet-precondition spec.rules[0].name", "error unmet-precondition spec.rules[0].retry"]
---
name: the experimental channel has them
answers: [gateway-api/channel=experimental]
object: {apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: a}, spec: {rules: [{name: a, retry: {attempts: 1}}]}}
---
name: a ReferencePolicy has another kind now
input:
  apiVersion: gateway.networking.k8s.io/v1alpha2
  kind: ReferencePolicy
  metadata: {name: a}
  spec: {from: [{group: "", kind: Pod, namespace: b}], to: [{group: "", kind: Secret}]}
findings:
  - error manual-step apiVersion

format: 3
pack: gateway-api
group: gateway.networking.k8s.io
kind: GatewayClass
hub: v1
versions:
  v1alpha2: []
  v1beta1: []
---
format: 3
pack: gateway-api
group: gateway.networking.k8s.io
kind: Gateway
hub: v1
versions:
  v1alpha2: []
  v1beta1: []
preconditions:
  - {use: experimental, in: spec.defaultScope}
  - {use: experimental, in: spec.infrastructure, before: "1.2"}
  - {use: experimental, in: [spec.backendTLS, "spec.listeners[*].tls.frontendValidation"], before: "1.4"}
  - {use: experimental, in: [spec.allowedListeners, spec.tls], before: "1.5"}
---
format: 3
pack: gateway-api
group: gateway.networking.k8s.io
kind: HTTPRoute
hub: v1
versions:
  v1alpha2: []
  v1beta1: []
preconditions:
  - {use: experimental, in: [spec.useDefaultGateways, "spec.rules[*].retry", "spec.rules[*].sessionPersistence"]}
  - {use: experimental, in: ["spec.rules[*].filters[*].externalAuth", "spec.rules[*].backendRefs[*].filters[*].externalAuth"]}
  - {use: experimental, in: "spec.parentRefs[*].port", before: "1.1"}
  - {use: experimental, in: "spec.rules[*].timeouts", before: "1.2"}
  - {use: experimental, in: "spec.rules[*].name", before: "1.4"}
  - {use: experimental, in: ["spec.rules[*].filters[*].cors", "spec.rules[*].backendRefs[*].filters[*].cors"], before: "1.5"}
---
format: 3
pack: gateway-api
group: gateway.networking.k8s.io
kind: GRPCRoute
hub: v1
versions:
  v1alpha2:
    - {require: spec, message: v1 requires it, hint: "add one, or delete the route"}
    - {require: "status.parents[*].conditions", message: v1 requires it, hint: "remove status, which the controller writes"}
preconditions:
  - {use: experimental, in: [spec.useDefaultGateways, "spec.rules[*].sessionPersistence"]}
  - {use: experimental, in: "spec.rules[*].name", before: "1.4"}
---
format: 3
pack: gateway-api
group: gateway.networking.k8s.io
kind: ReferenceGrant
hub: v1
versions:
  v1beta1: &v1beta1
    - {require: spec, message: v1 requires it, hint: "add one, or delete the grant"}
  v1alpha2: *v1beta1
---
format: 3
pack: gateway-api
group: gateway.networking.k8s.io
kinds: [TCPRoute, UDPRoute]
hub: v1
versions:
  v1alpha2:
    - manual: spec.rules
      when: size(self) > 1
      message: v1 allows only one rule
      hint: join the backendRefs in one rule, with weights, or write a route for each rule
    - {require: "spec.rules[*].backendRefs", message: v1 requires a backend, hint: "name one, or delete the route"}
preconditions:
  - {use: experimental, in: spec.useDefaultGateways}
---
format: 3
pack: gateway-api
group: gateway.networking.k8s.io
kind: TLSRoute
hub: v1
versions:
  v1alpha3: []
  v1alpha2:
    - require: spec.hostnames
      message: a route can no longer match every name
      hint: &hostnames list the names that it serves, such as the hostname of its listener
    - {manual: spec.hostnames, is: [[]], message: a route can no longer match every name, hint: *hostnames}
    - manual: spec.hostnames[*]
      when: self.matches('^((25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])([.]|$)){4}$')
      message: an IP address is not a TLS server name
      hint: use a DNS name
    - manual: spec.rules
      when: size(self) > 1
      message: newer versions allow only one rule
      hint: join the backendRefs in one rule, with weights, or write a route for each rule
    - {require: "spec.rules[*].backendRefs", message: newer versions require a backend, hint: "name one, or delete the route"}
preconditions:
  - {use: experimental, in: spec.useDefaultGateways}
---
format: 3
pack: gateway-api
group: gateway.networking.k8s.io
kind: BackendTLSPolicy
hub: v1
versions:
  v1alpha3: []
  v1alpha2:
    - drop: spec.targetRef.namespace
      when: self == object.?metadata.?namespace.orValue("")
      reason: a target is now always in the policy's own namespace
    - manual: spec.targetRef.namespace
      message: a target must now be in the policy's own namespace
      hint: put the policy and its CA certificates in that namespace, and remove this field
    - toList: spec.targetRef
    - {move: spec.targetRef, to: spec.targetRefs}
    - {move: spec.tls, to: spec.validation}
    - {move: spec.validation.caCertRefs, to: spec.validation.caCertificateRefs}
    - {move: spec.validation.wellKnownCACerts, to: spec.validation.wellKnownCACertificates}
    - {require: "status.ancestors[*].conditions", message: v1 requires it, hint: "remove status, which the controller writes"}
---
format: 3
pack: gateway-api
group: gateway.networking.k8s.io
kind: ReferencePolicy
removal:
  message: ReferencePolicy is now ReferenceGrant
  hint: change the kind, which has the same fields, and convert again
---
format: 3
pack: gateway-api
group: gateway.networking.k8s.io
kind: BackendLBPolicy
removal:
  message: BackendLBPolicy is now XBackendTrafficPolicy
  hint: change the kind, and the apiVersion to gateway.networking.x-k8s.io/v1alpha1; the fields stay
---
format: 3
pack: gateway-api
group: gateway.networking.x-k8s.io
kind: XListenerSet
removal:
  message: XListenerSet is now ListenerSet
  hint: change it, and each route's parentRefs, to ListenerSet in gateway.networking.k8s.io/v1, and give every listener a port
---
# The project's first group. 0.4 is the last release that has it.
format: 3
pack: gateway-api
group: networking.x-k8s.io
lifecycles:
  BackendPolicy:
    v1alpha1: {removed: "0.5"}
  Gateway:
    v1alpha1: {removed: "0.5"}
  GatewayClass:
    v1alpha1: {removed: "0.5"}
  HTTPRoute:
    v1alpha1: {removed: "0.5"}
  TCPRoute:
    v1alpha1: {removed: "0.5"}
  TLSRoute:
    v1alpha1: {removed: "0.5"}
  UDPRoute:
    v1alpha1: {removed: "0.5"}
---
format: 3
pack: gateway-api
group: networking.x-k8s.io
kinds: [BackendPolicy, Gateway, GatewayClass, HTTPRoute, TCPRoute, TLSRoute, UDPRoute]
removal:
  message: Gateway API moved to the group gateway.networking.k8s.io, where routes attach to gateways in another way
  hint: rewrite it in that group; a route now names its Gateway in parentRefs, and a listener lists its allowedRoutes

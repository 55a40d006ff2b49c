# All versions of an Istio kind share one schema, and none has been deprecated.
format: 3
pack: istio
group: networking.istio.io
kinds: [DestinationRule, Gateway, ServiceEntry, Sidecar, VirtualService, WorkloadEntry, WorkloadGroup]
hub: v1
versions:
  v1alpha3: []
  v1beta1: []
---
format: 3
pack: istio
group: security.istio.io
kinds: [AuthorizationPolicy, RequestAuthentication]
hub: v1
versions:
  v1beta1: []
---
format: 3
pack: istio
group: security.istio.io
kind: PeerAuthentication
hub: v1
versions:
  v1beta1: []
---
format: 3
pack: istio
group: telemetry.istio.io
kind: Telemetry
hub: v1
versions:
  v1alpha1: []
---
format: 3
pack: istio
group: authentication.istio.io
kinds: [Policy, MeshPolicy]
removal:
  message: PeerAuthentication and RequestAuthentication replace it
  hint: write a PeerAuthentication for its mutual TLS, and a RequestAuthentication with an AuthorizationPolicy for its JWT origins
---
format: 3
pack: istio
group: rbac.istio.io
kinds: [ClusterRbacConfig, RbacConfig, ServiceRole, ServiceRoleBinding]
removal:
  message: AuthorizationPolicy replaces Istio's RBAC
  hint: write an AuthorizationPolicy for each workload, with the role's rules under to and the binding's subjects under from
---
format: 3
pack: istio
group: config.istio.io
kinds: [HTTPAPISpec, HTTPAPISpecBinding, QuotaSpec, QuotaSpecBinding, attributemanifest, handler, instance, rule]
removal:
  message: it configured Mixer, which Istio removed
  hint: use a Telemetry for metrics and logs, and an AuthorizationPolicy, a WasmPlugin or an EnvoyFilter for policies and quotas

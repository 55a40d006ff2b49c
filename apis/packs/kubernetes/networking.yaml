format: 2
pack: kubernetes
group: networking.k8s.io
kind: Ingress
hub: v1
lifecycle:
  extensions/v1beta1: {deprecated: "1.14", removed: "1.22"}
  v1beta1: {introduced: "1.14", deprecated: "1.19", removed: "1.22"}
  v1: {introduced: "1.19"}
versions:
  v1beta1: &v1beta1
    - {move: spec.backend, to: spec.defaultBackend}
    - in: [spec.defaultBackend, "spec.rules[*].http.paths[*].backend"]
      rules:
        - {drop: [serviceName, servicePort], is: [0, "", null], when: "item.?resource.orValue(null) != null", reason: a resource backend has no service}
        - manual: servicePort
          when: type(self) == string && self.matches("^[0-9]+$")
          message: in quotes it is a port's name, and no name is all digits
          hint: remove the quotes
        - manual: servicePort
          when: type(self) == string && !self.matches("^[a-z0-9]+(-[a-z0-9]+)*$")
          message: it is not a valid port name, so it is taken for a placeholder, which may stand for a number or a name
          hint: convert this Ingress by hand, with the placeholder under service.port.number or service.port.name
        - {move: serviceName, to: service.name}
        - {move: servicePort, to: service.port}
        - cel: service.port
          toHub: 'type(self) == string ? dyn({"name": self}) : dyn({"number": self})'
          fromHub: 'has(self.name) ? self.name : self.number'
    - default: spec.rules[*].http.paths[*].pathType
      value: ImplementationSpecific
      reason: v1 requires it, and this leaves the matching to the controller as before
    - manual: spec.tls[*].secretName
      when: self != "" && (size(self) > 253 || !self.matches(r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"))
      message: v1 takes only the valid name of a Secret in the Ingress's own namespace
      hint: correct the name; for a Secret in another namespace, copy it here or use what your controller offers
    # The beta versions did not validate the paths of a wildcard host. For any other host this path was never valid.
    - manual: spec.rules[*].http.paths[*].path
      when: self != "" && !self.startsWith("/")
      message: v1 takes only a path that starts with /
      hint: put / in front of it
  extensions/v1beta1: *v1beta1
---
format: 2
pack: kubernetes
group: networking.k8s.io
kind: IngressClass
hub: v1
lifecycle:
  v1beta1: {introduced: "1.18", deprecated: "1.19", removed: "1.22"}
  v1: {introduced: "1.19"}
versions: {v1beta1: []}
---
format: 2
pack: kubernetes
group: networking.k8s.io
kind: NetworkPolicy
hub: v1
lifecycle:
  extensions/v1beta1: {deprecated: "1.9", removed: "1.16"}
versions: {extensions/v1beta1: []}
---
format: 2
pack: kubernetes
group: networking.k8s.io
kind: IPAddress
hub: v1
lifecycle:
  v1alpha1: {introduced: "1.27", deprecated: "1.30", removed: "1.31"}
  v1beta1: {introduced: "1.31", deprecated: "1.34", removed: "1.37"}
  v1: {introduced: "1.33"}
versions:
  v1alpha1:
    - {drop: spec.parentRef.uid, reason: a parent is known by its name alone}
  v1beta1: []
---
format: 2
pack: kubernetes
group: networking.k8s.io
kind: ServiceCIDR
hub: v1
lifecycle:
  v1alpha1: {introduced: "1.29", deprecated: "1.30", removed: "1.31"}
  v1beta1: {introduced: "1.31", deprecated: "1.34", removed: "1.37"}
  v1: {introduced: "1.33"}
versions: {v1alpha1: [], v1beta1: []}
---
format: 2
pack: kubernetes
group: networking.k8s.io
kind: ClusterCIDR
hub: v1alpha1
lifecycle:
  v1alpha1: {introduced: "1.25", deprecated: "1.28", removed: "1.29"}
versions: {}
removal:
  message: ClusterCIDR has no successor
  hint: give the pod ranges to kube-controller-manager with --cluster-cidr, or to your network plugin
---
format: 2
pack: kubernetes
group: discovery.k8s.io
kind: EndpointSlice
hub: v1
lifecycle:
  v1alpha1: {introduced: "1.16", removed: "1.21"}
  v1beta1: {introduced: "1.17", deprecated: "1.21", removed: "1.25"}
  v1: {introduced: "1.21"}
versions:
  v1beta1: &v1beta1
    - {move: 'endpoints[*].topology["topology.kubernetes.io/zone"]', to: "endpoints[*].zone"}
    - {merge: 'endpoints[*].topology["kubernetes.io/hostname"]', to: "endpoints[*].nodeName", wins: target}
    - {drop: "endpoints[*].topology", reason: v1 takes only the zone and the node's name}
  v1alpha1:
    - {require: addressType, message: &family it must name one family of addresses, hint: &families "write IPv4 or IPv6, with a slice for each"}
    - {manual: addressType, is: [IP], message: *family, hint: *families}
    - *v1beta1
---
format: 3
pack: kubernetes
group: ""
kind: Endpoints
lifecycle:
  v1: {deprecated: "1.33"}
removal:
  message: EndpointSlice replaces Endpoints
  hint: write an EndpointSlice for each subset and address family, with the label kubernetes.io/service-name

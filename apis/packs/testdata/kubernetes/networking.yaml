name: an Ingress of extensions/v1beta1
input:
  apiVersion: extensions/v1beta1
  kind: Ingress
  metadata: {name: a}
  spec:
    backend: {serviceName: a, servicePort: 80}
    tls: [{secretName: a}]
    rules:
    - host: example.org
      http:
        paths:
        - {path: /a, backend: {serviceName: b, servicePort: 8080}}
        - {path: /b, pathType: Exact, backend: {serviceName: c, servicePort: web}}
        - {path: /c, pathType: Prefix, backend: {resource: {apiGroup: example.org, kind: Bucket, name: a}, servicePort: 0}}
output:
  apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: {name: a}
  spec:
    defaultBackend: {service: {name: a, port: {number: 80}}}
    tls: [{secretName: a}]
    rules:
    - host: example.org
      http:
        paths:
        - {path: /a, pathType: ImplementationSpecific, backend: {service: {name: b, port: {number: 8080}}}}
        - {path: /b, pathType: Exact, backend: {service: {name: c, port: {name: web}}}}
        - {path: /c, pathType: Prefix, backend: {resource: {apiGroup: example.org, kind: Bucket, name: a}}}
findings:
  - warning default-changed spec.rules[0].http.paths[0].pathType
  - warning retired-field spec.rules[0].http.paths[2].backend.servicePort
---
name: an Ingress of networking.k8s.io/v1beta1
input:
  apiVersion: networking.k8s.io/v1beta1
  kind: Ingress
  metadata: {name: a}
  spec:
    backend: {resource: {apiGroup: example.org, kind: Bucket, name: a}, servicePort: null}
    tls: [{secretName: a}]
    rules:
    - host: example.org
      http:
        paths:
        - {path: /a, backend: {serviceName: b, servicePort: 8080}}
        - {path: /b, pathType: Exact, backend: {serviceName: c, servicePort: web}}
        - {path: /c, pathType: Prefix, backend: {resource: {apiGroup: example.org, kind: Bucket, name: a}, servicePort: 0}}
output:
  apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: {name: a}
  spec:
    defaultBackend: {resource: {apiGroup: example.org, kind: Bucket, name: a}}
    tls: [{secretName: a}]
    rules:
    - host: example.org
      http:
        paths:
        - {path: /a, pathType: ImplementationSpecific, backend: {service: {name: b, port: {number: 8080}}}}
        - {path: /b, pathType: Exact, backend: {service: {name: c, port: {name: web}}}}
        - {path: /c, pathType: Prefix, backend: {resource: {apiGroup: example.org, kind: Bucket, name: a}}}
findings:
  - warning default-changed spec.rules[0].http.paths[0].pathType
  - warning retired-field spec.backend.servicePort
  - warning retired-field spec.rules[0].http.paths[2].backend.servicePort
---
name: an Ingress only changes its group before 1.19
for: "1.18"
input:
  apiVersion: extensions/v1beta1
  kind: Ingress
  metadata: {name: a}
  spec:
    rules: [{http: {paths: [{backend: {serviceName: a, servicePort: 80}}]}}]
output:
  apiVersion: networking.k8s.io/v1beta1
  kind: Ingress
  metadata: {name: a}
  spec:
    rules: [{http: {paths: [{backend: {serviceName: a, servicePort: 80}}]}}]
---
name: a Secret of another namespace
input:
  apiVersion: networking.k8s.io/v1beta1
  kind: Ingress
  metadata: {name: a}
  spec:
    backend: {serviceName: a, servicePort: 80}
    tls: [{secretName: other/a}]
findings:
  - error manual-step spec.tls[0].secretName
---
name: a port number in quotes
input:
  apiVersion: networking.k8s.io/v1beta1
  kind: Ingress
  metadata: {name: a}
  spec:
    backend: {serviceName: a, servicePort: "80"}
findings:
  - error manual-step spec.backend.servicePort
---
name: an IngressClass is relabelled
input:
  apiVersion: networking.k8s.io/v1beta1
  kind: IngressClass
  metadata: {name: a}
  spec:
    controller: example.org/a
output:
  apiVersion: networking.k8s.io/v1
  kind: IngressClass
  metadata: {name: a}
  spec:
    controller: example.org/a
---
name: a NetworkPolicy changes its group
input:
  apiVersion: extensions/v1beta1
  kind: NetworkPolicy
  metadata: {name: a}
  spec:
    podSelector: {}
    ingress: [{ports: [{port: 80}]}]
    egress: [{to: [{ipBlock: {cidr: 192.0.2.0/24}}]}]
output:
  apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata: {name: a}
  spec:
    podSelector: {}
    ingress: [{ports: [{port: 80}]}]
    egress: [{to: [{ipBlock: {cidr: 192.0.2.0/24}}]}]
---
name: an IPAddress loses its parent's uid
input:
  apiVersion: networking.k8s.io/v1alpha1
  kind: IPAddress
  metadata: {name: 192.0.2.1}
  spec:
    parentRef: {resource: services, namespace: default, name: a, uid: "1"}
output:
  apiVersion: networking.k8s.io/v1
  kind: IPAddress
  metadata: {name: 192.0.2.1}
  spec:
    parentRef: {resource: services, namespace: default, name: a}
findings:
  - warning retired-field spec.parentRef.uid
---
name: a ServiceCIDR is relabelled
input:
  apiVersion: networking.k8s.io/v1beta1
  kind: ServiceCIDR
  metadata: {name: a}
  spec:
    cidrs: [192.0.2.0/24]
output:
  apiVersion: networking.k8s.io/v1
  kind: ServiceCIDR
  metadata: {name: a}
  spec:
    cidrs: [192.0.2.0/24]
---
name: topology becomes a zone and a node
input:
  apiVersion: discovery.k8s.io/v1beta1
  kind: EndpointSlice
  metadata: {name: a}
  addressType: IPv4
  endpoints:
  - {addresses: [192.0.2.1], topology: {topology.kubernetes.io/zone: east, kubernetes.io/hostname: one}}
  - {addresses: [192.0.2.2], nodeName: two, topology: {kubernetes.io/hostname: other, topology.kubernetes.io/region: north}}
output:
  apiVersion: discovery.k8s.io/v1
  kind: EndpointSlice
  metadata: {name: a}
  addressType: IPv4
  endpoints:
  - {addresses: [192.0.2.1], zone: east, nodeName: one}
  - {addresses: [192.0.2.2], nodeName: two}
findings:
  - warning changed-value endpoints[1].topology.kubernetes.io/hostname
  - warning retired-field endpoints[1].topology
---
name: addresses of either family
input:
  apiVersion: discovery.k8s.io/v1alpha1
  kind: EndpointSlice
  metadata: {name: a}
  addressType: IP
  endpoints: [{addresses: [192.0.2.1]}]
findings:
  - error manual-step addressType
---
name: addresses of no family
input:
  apiVersion: discovery.k8s.io/v1alpha1
  kind: EndpointSlice
  metadata: {name: a}
  endpoints: [{addresses: [192.0.2.1]}]
findings:
  - error manual-step addressType
---
name: what only the beta versions let through
input:
  apiVersion: networking.k8s.io/v1beta1
  kind: Ingress
  metadata: {name: a}
  spec:
    tls: [{secretName: shop_tls}]
    rules: [{host: "*.example.org", http: {paths: [{path: api, backend: {serviceName: a, servicePort: 80}}]}}]
findings: ["error manual-step spec.tls[0].secretName", "error manual-step spec.rules[0].http.paths[0].path"]
---
name: a placeholder is not a port name
input:
  apiVersion: networking.k8s.io/v1beta1
  kind: Ingress
  metadata: {name: a}
  spec:
    backend: {serviceName: a, servicePort: <PORT>}
findings: [error manual-step spec.backend.servicePort]

format: 3
pack: traefik
group: traefik.containo.us
lifecycles:
  IngressRoute:
    v1alpha1: {deprecated: "2.10", removed: "3.0"}
  IngressRouteTCP:
    v1alpha1: {deprecated: "2.10", removed: "3.0"}
  IngressRouteUDP:
    v1alpha1: {deprecated: "2.10", removed: "3.0"}
  Middleware:
    v1alpha1: {deprecated: "2.10", removed: "3.0"}
  MiddlewareTCP:
    v1alpha1: {deprecated: "2.10", removed: "3.0"}
  ServersTransport:
    v1alpha1: {deprecated: "2.10", removed: "3.0"}
  TLSOption:
    v1alpha1: {deprecated: "2.10", removed: "3.0"}
  TLSStore:
    v1alpha1: {deprecated: "2.10", removed: "3.0"}
  TraefikService:
    v1alpha1: {deprecated: "2.10", removed: "3.0"}
---
format: 3
pack: traefik
group: traefik.io
lifecycles:
  IngressRoute:
    v1alpha1: {introduced: "2.10"}
  IngressRouteTCP:
    v1alpha1: {introduced: "2.10"}
  IngressRouteUDP:
    v1alpha1: {introduced: "2.10"}
  Middleware:
    v1alpha1: {introduced: "2.10"}
  MiddlewareTCP:
    v1alpha1: {introduced: "2.10"}
  ServersTransport:
    v1alpha1: {introduced: "2.10"}
  ServersTransportTCP:
    v1alpha1: {introduced: "3.0"}
  TLSOption:
    v1alpha1: {introduced: "2.10"}
  TLSStore:
    v1alpha1: {introduced: "2.10"}
  TraefikService:
    v1alpha1: {introduced: "2.10"}

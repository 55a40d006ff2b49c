name: matches that both syntaxes read alike
input:
  apiVersion: traefik.containo.us/v1alpha1
  kind: IngressRoute
  metadata: {name: a}
  spec:
    routes:
      - {kind: Rule, match: "Host(`app.${DOMAIN}`) && (PathPrefix(`/api`) || !Method(`GET`))"}
      - {kind: Rule, match: 'Path("/a,b") && ClientIP(`10.0.0.0/8`)'}
output:
  apiVersion: traefik.io/v1alpha1
  kind: IngressRoute
  metadata: {name: a}
  spec:
    routes:
      - {kind: Rule, match: "Host(`app.${DOMAIN}`) && (PathPrefix(`/api`) || !Method(`GET`))"}
      - {kind: Rule, match: "Path(\"/a,b\") && ClientIP(`10.0.0.0/8`)"}
---
name: matches that version 3 reads differently
input:
  apiVersion: traefik.containo.us/v1alpha1
  kind: IngressRoute
  metadata: {name: a}
  spec:
    routes:
      - {kind: Rule, match: "Host(`a.example.org`, `b.example.org`)"}
      - {kind: Rule, match: "HostRegexp(`example.org`)"}
      - {kind: Rule, match: "PathPrefix(`/users/{id}`)"}
      - {kind: Rule, match: "Headers(`X-Canary`, `1`)"}
      - {kind: Rule, match: "Query(`debug=1`)"}
output:
  apiVersion: traefik.io/v1alpha1
  kind: IngressRoute
  metadata: {name: a}
  spec:
    routes:
      - {kind: Rule, match: "Host(`a.example.org`, `b.example.org`)", syntax: v2}
      - {kind: Rule, match: HostRegexp(`example.org`), syntax: v2}
      - {kind: Rule, match: "PathPrefix(`/users/{id}`)", syntax: v2}
      - {kind: Rule, match: "Headers(`X-Canary`, `1`)", syntax: v2}
      - {kind: Rule, match: Query(`debug=1`), syntax: v2}
findings:
  - warning default-changed spec.routes[0].syntax
  - warning default-changed spec.routes[1].syntax
  - warning default-changed spec.routes[2].syntax
  - warning default-changed spec.routes[3].syntax
  - warning default-changed spec.routes[4].syntax
---
name: the new group on version 2, which has no syntax field
for: "2.11"
input:
  apiVersion: traefik.containo.us/v1alpha1
  kind: IngressRoute
  metadata: {name: a}
  spec:
    routes: [{kind: Rule, match: "Host(`a.example.org`, `b.example.org`)"}]
output:
  apiVersion: traefik.io/v1alpha1
  kind: IngressRoute
  metadata: {name: a}
  spec: {routes: [{kind: Rule, match: "Host(`a.example.org`, `b.example.org`)"}]}
---
name: old matches that are already in the new group
input:
  apiVersion: traefik.io/v1alpha1
  kind: IngressRoute
  metadata: {name: a}
  spec:
    routes:
      - {kind: Rule, match: "Host(`a.example.org`, `b.example.org`)"}
      - {kind: Rule, match: "HostRegexp(`{name:.+}.example.org`)"}
      - {kind: Rule, match: "HostHeader(`example.org`)", syntax: v2}
      - {kind: Rule, match: 'HostRegexp(`^\p{L}{2,3}\.${DOMAIN}$`) && Header(`X-Canary`, `1`) && Query(`a`, `b=c`)'}
findings:
  - error unmet-precondition spec.routes[0].match
  - error unmet-precondition spec.routes[1].match
---
name: TCP routes
input:
  apiVersion: traefik.containo.us/v1alpha1
  kind: IngressRouteTCP
  metadata: {name: a}
  spec:
    routes:
      - {match: "HostSNI(`*`)"}
      - {match: "HostSNI(`db.example.org`) && ALPN(`h2`)"}
      - {match: "HostSNI(`a.example.org`, `b.example.org`)"}
output:
  apiVersion: traefik.io/v1alpha1
  kind: IngressRouteTCP
  metadata: {name: a}
  spec:
    routes:
      - {match: HostSNI(`*`)}
      - {match: HostSNI(`db.example.org`) && ALPN(`h2`)}
      - {match: "HostSNI(`a.example.org`, `b.example.org`)", syntax: v2}
findings:
  - warning default-changed spec.routes[2].syntax
---
name: an old TCP match that is already in the new group
input:
  apiVersion: traefik.io/v1alpha1
  kind: IngressRouteTCP
  metadata: {name: a}
  spec:
    routes: [{match: "HostSNIRegexp(`{name:.+}.example.org`)"}]
findings:
  - error unmet-precondition spec.routes[0].match
---
name: a Middleware that turns detection off
input:
  apiVersion: traefik.containo.us/v1alpha1
  kind: Middleware
  metadata: {name: a}
  spec: {contentType: {}}
output:
  apiVersion: traefik.io/v1alpha1
  kind: Middleware
  metadata: {name: a}
  spec: {contentType: {autoDetect: false}}
findings:
  - warning default-changed spec.contentType.autoDetect
---
name: headers that version 3 ignores
input:
  apiVersion: traefik.containo.us/v1alpha1
  kind: Middleware
  metadata: {name: a}
  spec: {headers: {sslRedirect: true, featurePolicy: "camera 'none'"}}
findings:
  - error unmet-precondition spec.headers.sslRedirect
  - error unmet-precondition spec.headers.featurePolicy
---
name: a TLSStore
input:
  apiVersion: traefik.containo.us/v1alpha1
  kind: TLSStore
  metadata: {name: default}
  spec: {defaultCertificate: {secretName: a}}
output:
  apiVersion: traefik.io/v1alpha1
  kind: TLSStore
  metadata: {name: default}
  spec: {defaultCertificate: {secretName: a}}

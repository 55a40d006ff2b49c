# The two groups have the same fields. Version 3, which serves only the new group, reads some of them differently.
#
# A match is not rewritten: a route's default priority is the length of its match, so a rewrite could reorder routes.
# The expressions take ${NAME}, which Flux or envsubst fills in, as a plain word.
format: 3
pack: traefik
group: traefik.io
kind: IngressRoute
hub: v1alpha1
takesPlaceholders: true
versions:
  traefik.containo.us/v1alpha1:
    # Both syntaxes read these matchers alike, when each has one value and no pattern.
    - default: spec.routes[*].syntax
      since: "3.0"
      value: v2
      when: >-
        !item.?match.orValue("").matches(r'(?i)^([\s()!&|]|(Host|Method|ClientIP)\(\s*[`"](\$\{[^}]*\}|[^`"{}*])+[`"]\s*\)|Path(Prefix)?\(\s*[`"]/(\$\{[^}]*\}|[^`"{}])*[`"]\s*\))*$')
      reason: version 3 reads this match differently by default
preconditions:
  - forbid: spec.routes[*].match
    since: "3.0"
    when: >-
      item.?syntax.orValue("") != "v2" && self.matches(
        r'(?i)\b(HostHeader|Headers|HeadersRegexp)\(|\b(Host|HostRegexp|Path|PathPrefix|Method|ClientIP)\(\s*`[^`]*`\s*,' +
        r'|\b(Path|PathPrefix|HostRegexp)\(\s*`([^`]*[^`$\\{pP])?\{[a-z_]|\bQuery\(\s*`[^`]*=')
    message: it is written in the syntax of version 2, which version 3 does not read by default
    hint: "add syntax: v2 to the route, or rewrite the match and give the route a priority"
---
format: 3
pack: traefik
group: traefik.io
kind: IngressRouteTCP
hub: v1alpha1
takesPlaceholders: true
versions:
  traefik.containo.us/v1alpha1:
    - default: spec.routes[*].syntax
      since: "3.0"
      value: v2
      when: >-
        !item.?match.orValue("").matches(r'(?i)^([\s()!&|]|HostSNI\(\s*[`"](\*|(\$\{[^}]*\}|[a-z0-9.:-])+)[`"]\s*\)|(ClientIP|ALPN)\(\s*[`"][^`"]+[`"]\s*\))*$')
      reason: version 3 reads this match differently by default
preconditions:
  - forbid: spec.routes[*].match
    since: "3.0"
    when: >-
      item.?syntax.orValue("") != "v2" &&
      self.matches(r'(?i)\(\s*`[^`]*`\s*,|\bHostSNIRegexp\(\s*`([^`]*[^`$\\{pP])?\{[a-z_]')
    message: it is written in the syntax of version 2, which version 3 does not read by default
    hint: "add syntax: v2 to the route, or rewrite the match and give the route a priority"
---
format: 3
pack: traefik
group: traefik.io
kind: Middleware
hub: v1alpha1
takesPlaceholders: true
versions:
  traefik.containo.us/v1alpha1:
    - default: spec.contentType.autoDetect
      since: "3.0"
      value: false
      reason: without it, this middleware turned detection off in version 2 and turns it on in version 3
preconditions:
  - forbid: [spec.headers.sslRedirect, spec.headers.sslTemporaryRedirect]
    is: [true]
    since: "3.0"
    message: version 3 ignores it, and would serve plain HTTP without a redirect
    hint: use a redirectScheme middleware or redirect at the entry point, and remove it with sslHost and sslForceHost
  - forbid: spec.headers.featurePolicy
    when: self != ""
    since: "3.0"
    message: version 3 ignores it, and would not send the header
    hint: use permissionsPolicy, or set Feature-Policy in customResponseHeaders
---
format: 3
pack: traefik
group: traefik.io
kinds: [IngressRouteUDP, MiddlewareTCP, ServersTransport, TLSOption, TLSStore, TraefikService]
hub: v1alpha1
versions:
  traefik.containo.us/v1alpha1: []

repository: https://github.com/traefik/traefik
first: "2.8"
paths: [docs/content/reference/dynamic-configuration/kubernetes-crd-definition-v1.yml]
corrections:
  - {groups: [traefik.containo.us], deprecated: "2.10", source: docs/content/migration/v2.md at v2.11.0}

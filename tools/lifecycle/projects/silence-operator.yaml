repository: https://github.com/giantswarm/silence-operator
first: "0.10"
paths: [config/crd]
corrections:
  - {groups: [monitoring.giantswarm.io], deprecated: "0.17", source: CHANGELOG.md}

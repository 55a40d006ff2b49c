repository: https://github.com/kyverno/kyverno
first: "1.8"
paths: [config/crds]
only: kyverno\.io/
corrections:
  - {groups: [kyverno.io], kinds: [ClusterPolicy, Policy], deprecated: "1.17", source: the announcement of 1.17}
  - groups: [kyverno.io]
    kinds: [CleanupPolicy, ClusterCleanupPolicy, PolicyException]
    versions: [v2]
    deprecated: "1.19"
    source: pkg/deprecations at v1.19.0

repository: https://github.com/crossplane/crossplane
first: "1.10"
paths: [cluster/crds]

repository: https://github.com/stacklok/toolhive
first: "0.10"
paths: [deploy/charts/operator-crds/files/crds]

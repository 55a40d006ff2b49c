repository: https://github.com/nmstate/kubernetes-nmstate
first: "0.47"
paths: [deploy/crds]

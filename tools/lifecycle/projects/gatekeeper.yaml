repository: https://github.com/open-policy-agent/gatekeeper
first: "3.4"
paths: [charts/gatekeeper/crds]

repository: https://github.com/kubernetes-sigs/gateway-api
first: "0.5"
skip: [v0.15.0] # a mistyped tag
paths: [config/crd/experimental]
channels:
  - {answer: channel=standard, paths: [config/crd/standard]}

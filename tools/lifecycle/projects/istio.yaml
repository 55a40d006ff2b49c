repository: https://github.com/istio/api
first: "1.5"
paths: [kubernetes]

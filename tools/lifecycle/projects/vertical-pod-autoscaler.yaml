repository: https://github.com/kubernetes/autoscaler
first: "0.10"
paths: [vertical-pod-autoscaler/deploy/vpa-v1-crd-gen.yaml]
tagPrefix: vertical-pod-autoscaler-

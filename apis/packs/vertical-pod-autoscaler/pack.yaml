format: 3
pack: vertical-pod-autoscaler
title: Vertical Pod Autoscaler
guide: https://github.com/kubernetes/autoscaler/releases
releases: [
  "0.10", "0.11", "0.12", "0.13", "0.14", "1.0", "1.1", "1.2", "1.3", "1.4", "1.5", "1.6", "1.7"]
---
# The CRDs have no conversion webhook, and their versions have the same fields.
format: 3
pack: vertical-pod-autoscaler
group: autoscaling.k8s.io
kinds: [VerticalPodAutoscaler, VerticalPodAutoscalerCheckpoint]
hub: v1
versions: {v1beta2: []}

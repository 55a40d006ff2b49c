format: 3
pack: loki-operator
title: Loki Operator
guide: https://github.com/grafana/loki/blob/main/operator/CHANGELOG.md
releases: [
  "0.4", "0.5", "0.6", "0.7", "0.8", "0.9", "0.10", "0.11"]
---
# The operator stopped serving v1beta1 before its first tag.
format: 3
pack: loki-operator
group: loki.grafana.com
lifecycles:
  AlertingRule:
    v1beta1: {served: false}
  LokiStack:
    v1beta1: {served: false}
  RecordingRule:
    v1beta1: {served: false}

name: a collector that only had its apiVersion changed
object:
  apiVersion: opentelemetry.io/v1beta1
  kind: OpenTelemetryCollector
  metadata: {name: a}
  spec: {config: "{receivers: {zipkin: null}, exporters: {}, service: {pipelines: {}}}"}
findings:
  - error invalid-value spec.config

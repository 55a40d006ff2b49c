format: 3
pack: strimzi
group: kafka.strimzi.io
kind: KafkaBridge
hub: v1
versions:
  v1beta2:
    - {require: spec, message: v1 requires it}
    - {use: clientAuthentication, in: spec.authentication}
    - {default: spec.replicas, value: 1, reason: v1 requires it}
    - {drop: spec.tracing, when: 'self.?type.orValue("") == "jaeger"', reason: the operator ignores the type jaeger; opentelemetry took its place}
    - remainder: spec.tracing.type
    - drop: spec.enableMetrics
      when: self != true || has(object.spec.metricsConfig)
      reason: spec.metricsConfig decides whether there are metrics
    - manual: spec.enableMetrics
      message: v1 takes the exporter's rules from a ConfigMap
      hint: make one, and name it in spec.metricsConfig with the type jmxPrometheusExporter

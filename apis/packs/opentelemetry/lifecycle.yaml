format: 3
pack: opentelemetry
group: opentelemetry.io
lifecycles:
  ClusterObservability:
    v1alpha1: {introduced: "0.145", stored: "0.145"}
  Instrumentation:
    v1alpha1: {stored: "0.90"}
  OpAMPBridge:
    v1alpha1: {stored: "0.90"}
  OpenTelemetryCollector:
    v1alpha1: {stored: "0.90", deprecated: "0.99"}
    v1beta1: {introduced: "0.99", stored: "0.99"}
  TargetAllocator:
    v1beta1: {introduced: "0.99", stored: "0.99", removed: "0.101"}
    v1alpha1: {introduced: "0.101", stored: "0.101"}

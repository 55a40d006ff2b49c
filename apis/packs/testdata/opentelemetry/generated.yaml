# A random string is no configuration.
kind: OpenTelemetryCollector
pinned:
  config: "{receivers: {otlp: {protocols: {grpc: null}}}, exporters: {debug: null}, service: {pipelines: {traces: {receivers: [otlp], exporters: [debug]}}}}"

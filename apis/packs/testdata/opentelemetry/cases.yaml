name: a collector
input:
  apiVersion: opentelemetry.io/v1alpha1
  kind: OpenTelemetryCollector
  metadata: {name: a}
  spec:
    priorityClassName: high
    minReplicas: 1
    maxReplicas: 4
    autoscaler: {maxReplicas: 8}
    updateStrategy: {type: OnDelete}
    observability: {metrics: {DisablePrometheusAnnotations: true}}
    targetAllocator: {enabled: true, prometheusCR: {enabled: true, podMonitorSelector: {team: a}}}
    config: |
      receivers:
        otlp:
          protocols:
            grpc:
            http: {endpoint: "${env:POD_IP}:4318"}
      processors:
      exporters:
        debug:
        file: {path: /a, format: no}
      service:
        pipelines:
          traces: {receivers: [otlp], exporters: [debug, file]}
  status: {replicas: 1}
output:
  apiVersion: opentelemetry.io/v1beta1
  kind: OpenTelemetryCollector
  metadata: {name: a}
  spec:
    priorityClassName: high
    autoscaler: {maxReplicas: 8, minReplicas: 1}
    daemonSetUpdateStrategy: {type: OnDelete}
    observability: {metrics: {disablePrometheusAnnotations: true}}
    targetAllocator:
      enabled: true
      prometheusCR: {enabled: true, podMonitorSelector: {matchLabels: {team: a}}, serviceMonitorSelector: {}}
    config:
      receivers: {otlp: {protocols: {grpc: {}, http: {endpoint: "${env:POD_IP}:4318"}}}}
      exporters: {debug: {}, file: {path: /a, format: "no"}}
      service: {pipelines: {traces: {receivers: [otlp], exporters: [debug, file]}}}
    mode: deployment
  status: {}
findings:
  - warning default-changed spec.mode
  - warning changed-value spec.maxReplicas
  - warning default-changed spec.targetAllocator.prometheusCR.serviceMonitorSelector
  - warning retired-field status.replicas
---
name: a config with comments
input:
  apiVersion: opentelemetry.io/v1alpha1
  kind: OpenTelemetryCollector
  metadata: {name: a}
  spec:
    config: |
      # Nothing is received yet.
      exporters: {debug: {}}
findings:
  - error manual-step spec.config
---
name: a config with comments, and an answer
answers: [opentelemetry/config-comments=drop]
input:
  apiVersion: opentelemetry.io/v1alpha1
  kind: OpenTelemetryCollector
  metadata: {name: a}
  spec:
    config: |
      # Nothing is received yet.
      exporters: {debug: {}}
output:
  apiVersion: opentelemetry.io/v1beta1
  kind: OpenTelemetryCollector
  metadata: {name: a}
  spec: {config: {exporters: {debug: {}}, receivers: {}, service: {pipelines: {}}}}
findings:
  - warning default-changed spec.config.receivers
  - warning default-changed spec.config.service
  - warning default-changed spec.config.service.pipelines
---
name: a quoted placeholder, which may be filled in with a number
input:
  apiVersion: opentelemetry.io/v1alpha1
  kind: OpenTelemetryCollector
  metadata: {name: a}
  spec:
    config: |
      receivers: {}
      service: {pipelines: {}}
      exporters:
        otlp:
          tenant: "${TENANT_ID}"
findings:
  - error manual-step spec.config
---
name: quoted placeholders with a default, which may make a number together
input:
  apiVersion: opentelemetry.io/v1alpha1
  kind: OpenTelemetryCollector
  metadata: {name: a}
  spec:
    config: |
      receivers: {}
      service: {pipelines: {}}
      exporters:
        otlp:
          versions: ['${MAJOR:=1}.${MINOR}']
findings:
  - error manual-step spec.config
---
name: a quoted placeholder, and an answer
answers: [opentelemetry/quoted-placeholders=accept]
input:
  apiVersion: opentelemetry.io/v1alpha1
  kind: OpenTelemetryCollector
  metadata: {name: a}
  spec:
    config: |
      receivers: {}
      service: {pipelines: {}}
      exporters:
        otlp:
          tenant: "${TENANT_ID}"
output:
  apiVersion: opentelemetry.io/v1beta1
  kind: OpenTelemetryCollector
  metadata: {name: a}
  spec:
    config:
      receivers: {}
      service: {pipelines: {}}
      exporters:
        otlp:
          tenant: "${TENANT_ID}"
---
name: placeholders whose type does not depend on quotes
input:
  apiVersion: opentelemetry.io/v1alpha1
  kind: OpenTelemetryCollector
  metadata: {name: a}
  spec:
    config: |
      receivers: {}
      service: {pipelines: {}}
      exporters:
        otlp:
          port: ${PORT}
          tenant: "${env:TENANT_ID}"
          endpoint: "${HOST}:4317"
          escaped: "$${TENANT_ID}"
          replacement: "${1}"
          statement: Concat(["a", "${CLUSTER}"], "-")
output:
  apiVersion: opentelemetry.io/v1beta1
  kind: OpenTelemetryCollector
  metadata: {name: a}
  spec:
    config:
      receivers: {}
      service: {pipelines: {}}
      exporters:
        otlp:
          port: ${PORT}
          tenant: "${env:TENANT_ID}"
          endpoint: "${HOST}:4317"
          escaped: "$${TENANT_ID}"
          replacement: "${1}"
          statement: Concat(["a", "${CLUSTER}"], "-")
---
name: a config that has been made an object by hand
input:
  apiVersion: opentelemetry.io/v1alpha1
  kind: OpenTelemetryCollector
  metadata: {name: a}
  spec:
    config: {receivers: {zipkin: null}, exporters: {}, service: {pipelines: {}}}
output:
  apiVersion: opentelemetry.io/v1beta1
  kind: OpenTelemetryCollector
  metadata: {name: a}
  spec: {config: {receivers: {zipkin: {}}, exporters: {}, service: {pipelines: {}}}}
---
name: a config that is not YAML
input:
  apiVersion: opentelemetry.io/v1alpha1
  kind: OpenTelemetryCollector
  metadata: {name: a}
  spec: {config: "receivers: ["}
findings:
  - error manual-step spec.config
  - error dropped-field spec.config
---
name: a config that is not a map
input:
  apiVersion: opentelemetry.io/v1alpha1
  kind: OpenTelemetryCollector
  metadata: {name: a}
  spec: {config: collector.yaml}
findings:
  - error manual-step spec.config
  - error dropped-field spec.config
---
name: a setting with no value
input:
  apiVersion: opentelemetry.io/v1alpha1
  kind: OpenTelemetryCollector
  metadata: {name: a}
  spec: {config: "exporters: {otlp: {endpoint: null}}"}
findings:
  - error manual-step spec.config
---
name: a section that is not a map
input:
  apiVersion: opentelemetry.io/v1alpha1
  kind: OpenTelemetryCollector
  metadata: {name: a}
  spec: {config: "exporters: [debug]"}
findings:
  - error manual-step spec.config
---
name: values that v1beta1 rejects
input:
  apiVersion: opentelemetry.io/v1alpha1
  kind: OpenTelemetryCollector
  metadata: {name: a}
  spec:
    mode: sidecar
    priorityClassName: high
    affinity: {}
    minReplicas: 0
    livenessProbe: {initialDelaySeconds: -1}
    ports: [{name: a, port: 1, hostPort: 70000}]
    targetAllocator: {filterStrategy: none}
    config: "service: {pipelines: {traces: {receivers: [otlp]}}}"
findings:
  - error manual-step spec.priorityClassName
  - error manual-step spec.affinity
  - error manual-step spec.minReplicas
  - error manual-step spec.livenessProbe.initialDelaySeconds
  - error manual-step spec.ports[0].hostPort
  - error manual-step spec.targetAllocator.filterStrategy
  - error manual-step spec.config.exporters

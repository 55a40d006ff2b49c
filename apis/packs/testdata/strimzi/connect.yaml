name: Connect's defaults are written out
answers: [strimzi/builder=kaniko]
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaConnect
  metadata: {name: a}
  spec:
    tracing: {type: jaeger}
    template: {deployment: {}}
    build: {output: {additionalKanikoOptions: [--insecure]}}
output:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaConnect
  metadata: {name: a}
  spec:
    template: {}
    build: {output: {additionalBuildOptions: [--insecure]}}
    replicas: 3
    groupId: connect-cluster
    configStorageTopic: connect-cluster-configs
    offsetStorageTopic: connect-cluster-offsets
    statusStorageTopic: connect-cluster-status
findings:
  - warning retired-field spec.tracing
  - warning retired-field spec.template.deployment
  - warning default-changed spec.replicas
  - warning default-changed spec.groupId
  - warning default-changed spec.configStorageTopic
  - warning default-changed spec.offsetStorageTopic
  - warning default-changed spec.statusStorageTopic
---
name: keys of config become fields
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaConnect
  metadata: {name: a}
  spec:
    replicas: 1
    config: {group.id: 7, config.storage.topic: c, offset.storage.topic: o, status.storage.topic: s, other: 1}
output:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaConnect
  metadata: {name: a}
  spec: {replicas: 1, groupId: "7", configStorageTopic: c, offsetStorageTopic: o, statusStorageTopic: s, config: {other: 1}}
---
name: a field beats a key of config
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaConnect
  metadata: {name: a}
  spec: {replicas: 1, groupId: g, configStorageTopic: c, offsetStorageTopic: o, statusStorageTopic: s, config: {group.id: old, other: 1}}
output:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaConnect
  metadata: {name: a}
  spec: {replicas: 1, groupId: g, configStorageTopic: c, offsetStorageTopic: o, statusStorageTopic: s, config: {other: 1}}
findings: [warning changed-value spec.config.group.id]
---
name: a KafkaConnect that needs a person
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaConnect
  metadata: {name: a}
  spec:
    authentication: {type: oauth, clientId: c}
    externalConfiguration: {env: []}
    build: {output: {additionalKanikoOptions: [--insecure]}}
findings:
  - error manual-step spec.authentication
  - error manual-step spec.externalConfiguration
  - error manual-step spec.build.output.additionalKanikoOptions
---
name: a paused connector
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaConnector
  metadata: {name: a}
  spec: {pause: true}
output:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaConnector
  metadata: {name: a}
  spec: {state: paused}
---
name: a connector that is not paused
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaConnector
  metadata: {name: a}
  spec: {class: c, pause: false}
output:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaConnector
  metadata: {name: a}
  spec: {class: c}
findings: [warning retired-field spec.pause]
---
name: state beats pause
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaConnector
  metadata: {name: a}
  spec: {pause: true, state: stopped}
output:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaConnector
  metadata: {name: a}
  spec: {state: stopped}
findings: [warning retired-field spec.pause]
---
name: a KafkaConnect with no spec
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaConnect
  metadata: {name: a}
findings: [error manual-step spec]
---
name: a KafkaConnector with no spec
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaConnector
  metadata: {name: a}
findings: [error manual-step spec]
---
name: Buildah does not read Kaniko's options
answers: [strimzi/builder=buildah]
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaConnect
  metadata: {name: a}
  spec: {replicas: 1, groupId: g, configStorageTopic: c, offsetStorageTopic: o, statusStorageTopic: s, build: {output: {image: a, additionalKanikoOptions: [--insecure]}}}
output:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaConnect
  metadata: {name: a}
  spec: {replicas: 1, groupId: g, configStorageTopic: c, offsetStorageTopic: o, statusStorageTopic: s, build: {output: {image: a}}}
findings: [warning retired-field spec.build.output.additionalKanikoOptions]
---
name: build options beat Kaniko's
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaConnect
  metadata: {name: a}
  spec: {replicas: 1, groupId: g, configStorageTopic: c, offsetStorageTopic: o, statusStorageTopic: s, build: {output: {additionalKanikoOptions: [--insecure], additionalBuildOptions: [--retry]}}}
output:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaConnect
  metadata: {name: a}
  spec: {replicas: 1, groupId: g, configStorageTopic: c, offsetStorageTopic: o, statusStorageTopic: s, build: {output: {additionalBuildOptions: [--retry]}}}
findings: [warning retired-field spec.build.output.additionalKanikoOptions]
---
name: no Kaniko options
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaConnect
  metadata: {name: a}
  spec: {replicas: 1, groupId: g, configStorageTopic: c, offsetStorageTopic: o, statusStorageTopic: s, build: {output: {image: a, additionalKanikoOptions: []}}}
output:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaConnect
  metadata: {name: a}
  spec: {replicas: 1, groupId: g, configStorageTopic: c, offsetStorageTopic: o, statusStorageTopic: s, build: {output: {image: a}}}
findings: [warning retired-field spec.build.output.additionalKanikoOptions]
---
name: a plugin version in config blocks
object: {apiVersion: kafka.strimzi.io/v1, kind: KafkaConnector, metadata: {name: a}, spec: {config: {connector.plugin.version: "2"}}}
findings: ['error unmet-precondition spec.config.connector.plugin.version']

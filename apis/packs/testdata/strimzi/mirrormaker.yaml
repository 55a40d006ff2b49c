name: each mirror takes its cluster
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaMirrorMaker2
  metadata: {name: a}
  spec:
    replicas: 1
    connectCluster: b
    clusters:
      - {alias: a, bootstrapServers: "a:9092", authentication: {type: tls}}
      - alias: b
        bootstrapServers: b:9092
        config: {group.id: 7, config.storage.topic: c, offset.storage.topic: o, status.storage.topic: s, other: 1}
      - {alias: c, bootstrapServers: "c:9092"}
      - {alias: unused, bootstrapServers: "d:9092"}
    mirrors:
      - sourceCluster: c
        targetCluster: b
        sourceConnector: {pause: true}
        checkpointConnector: {pause: false}
      - {sourceCluster: a, targetCluster: b, topicsBlacklistPattern: t, groupsBlacklistPattern: g}
output:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaMirrorMaker2
  metadata: {name: a}
  spec:
    replicas: 1
    target:
      alias: b
      bootstrapServers: b:9092
      groupId: "7"
      configStorageTopic: c
      offsetStorageTopic: o
      statusStorageTopic: s
      config: {other: 1}
    mirrors:
      - source: {alias: c, bootstrapServers: "c:9092"}
        sourceConnector: {state: paused}
        checkpointConnector: {}
      - source: {alias: a, bootstrapServers: "a:9092", authentication: {type: tls}}
        topicsExcludePattern: t
        groupsExcludePattern: g
findings:
  - warning retired-field spec.clusters[3]
  - warning retired-field spec.mirrors[0].targetCluster
  - warning retired-field spec.mirrors[1].targetCluster
  - warning retired-field spec.mirrors[0].checkpointConnector.pause
---
name: MirrorMaker's defaults are written out
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaMirrorMaker2
  metadata: {name: a}
  spec: {connectCluster: b, clusters: [{alias: b}], tracing: {type: jaeger}, template: {deployment: {}}}
output:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaMirrorMaker2
  metadata: {name: a}
  spec:
    replicas: 3
    template: {}
    mirrors: []
    target:
      alias: b
      groupId: mirrormaker2-cluster
      configStorageTopic: mirrormaker2-cluster-configs
      offsetStorageTopic: mirrormaker2-cluster-offsets
      statusStorageTopic: mirrormaker2-cluster-status
findings:
  - warning retired-field spec.tracing
  - warning retired-field spec.template.deployment
  - warning retired-field spec.clusters
  - warning default-changed spec.replicas
  - warning default-changed spec.mirrors
  - warning default-changed spec.clusters[0].groupId
  - warning default-changed spec.clusters[0].configStorageTopic
  - warning default-changed spec.clusters[0].offsetStorageTopic
  - warning default-changed spec.clusters[0].statusStorageTopic
---
name: the new fields beat the old
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaMirrorMaker2
  metadata: {name: a}
  spec:
    replicas: 1
    connectCluster: b
    target: {alias: b, groupId: g, configStorageTopic: c, offsetStorageTopic: o, statusStorageTopic: s}
    mirrors: [{source: {alias: a}, sourceCluster: old}]
output:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaMirrorMaker2
  metadata: {name: a}
  spec:
    replicas: 1
    target: {alias: b, groupId: g, configStorageTopic: c, offsetStorageTopic: o, statusStorageTopic: s}
    mirrors: [{source: {alias: a}}]
findings:
  - warning retired-field spec.connectCluster
  - warning retired-field spec.mirrors[0].sourceCluster
---
name: aliases that name no cluster
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaMirrorMaker2
  metadata: {name: a}
  spec: {connectCluster: b, clusters: [{alias: c}], mirrors: [{sourceCluster: a}]}
findings:
  - error manual-step spec.target
  - error manual-step spec.mirrors[0].source
---
name: a mirror into another cluster
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaMirrorMaker2
  metadata: {name: a}
  spec: {connectCluster: b, clusters: [{alias: a}, {alias: b}], mirrors: [{sourceCluster: b, targetCluster: a}]}
findings:
  - error manual-step spec.mirrors[0].targetCluster
---
name: OAuth in the list of clusters
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaMirrorMaker2
  metadata: {name: a}
  spec:
    connectCluster: b
    clusters: [{alias: a, authentication: {type: oauth, clientId: c}}, {alias: b}]
    mirrors: [{sourceCluster: a}]
findings:
  - error manual-step spec.clusters[0].authentication
---
name: OAuth in a source, and externalConfiguration
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaMirrorMaker2
  metadata: {name: a}
  spec:
    target: {alias: b, groupId: g, configStorageTopic: c, offsetStorageTopic: o, statusStorageTopic: s}
    mirrors: [{source: {alias: a, authentication: {type: oauth, clientId: c}}}]
    externalConfiguration: {env: []}
findings:
  - error manual-step spec.mirrors[0].source.authentication
  - error manual-step spec.externalConfiguration
---
name: a KafkaMirrorMaker2 with no spec
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaMirrorMaker2
  metadata: {name: a}
findings: [error manual-step spec]
---
name: MirrorMaker 1
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaMirrorMaker
  metadata: {name: a}
  spec: {replicas: 1}
findings: [error manual-step apiVersion]
---
name: a heartbeat connector would stop
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaMirrorMaker2
  metadata: {name: a}
  spec: {target: {alias: b}, mirrors: [{source: {alias: a}, heartbeatConnector: {}}]}
findings: ["error manual-step spec.mirrors[0].heartbeatConnector"]

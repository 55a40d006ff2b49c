name: a Kafka loses what is ignored
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: Kafka
  metadata: &pools {name: a, annotations: {strimzi.io/node-pools: enabled}}
  spec:
    kafka:
      replicas: 3
      storage: {type: ephemeral}
      listeners: [{name: tls, authentication: {type: tls}}]
      authorization: {type: simple}
      template: {statefulset: {}, pod: {priorityClassName: high}}
    zookeeper: {replicas: 3}
    jmxTrans: {logLevel: info}
    kafkaExporter: {template: {service: {}}}
    cruiseControl: {tlsSidecar: {}, template: {tlsSidecarContainer: {}}, brokerCapacity: {cpu: "1", cpuUtilization: 50, disk: 1Gi}}
    entityOperator:
      tlsSidecar: {}
      topicOperator: {reconciliationIntervalSeconds: 90, topicMetadataMaxAttempts: 6, zookeeperSessionTimeoutSeconds: 18}
      userOperator: {zookeeperSessionTimeoutSeconds: 18}
  status: {kafkaMetadataState: KRaft, registeredNodeIds: [0], listeners: [{name: tls, type: tls}]}
output:
  apiVersion: kafka.strimzi.io/v1
  kind: Kafka
  metadata: *pools
  spec:
    kafka:
      listeners: [{name: tls, authentication: {type: tls}}]
      authorization: {type: simple}
      template: {pod: {priorityClassName: high}}
    kafkaExporter: {template: {}}
    cruiseControl: {template: {}, brokerCapacity: {cpu: "1"}}
    entityOperator:
      topicOperator: {reconciliationIntervalMs: 90000}
      userOperator: {}
  status: {listeners: [{name: tls}]}
findings:
  - warning retired-field spec.kafka.replicas
  - warning retired-field spec.kafka.storage
  - warning retired-field spec.kafka.template.statefulset
  - warning retired-field spec.zookeeper
  - warning retired-field spec.jmxTrans
  - warning retired-field spec.kafkaExporter.template.service
  - warning retired-field spec.cruiseControl.tlsSidecar
  - warning retired-field spec.cruiseControl.template.tlsSidecarContainer
  - warning retired-field spec.cruiseControl.brokerCapacity.cpuUtilization
  - warning retired-field spec.cruiseControl.brokerCapacity.disk
  - warning retired-field spec.entityOperator.tlsSidecar
  - warning retired-field spec.entityOperator.topicOperator.topicMetadataMaxAttempts
  - warning retired-field spec.entityOperator.topicOperator.zookeeperSessionTimeoutSeconds
  - warning retired-field spec.entityOperator.userOperator.zookeeperSessionTimeoutSeconds
  - warning retired-field status.kafkaMetadataState
  - warning retired-field status.registeredNodeIds
  - warning retired-field status.listeners[0].type
---
name: milliseconds beat seconds
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: Kafka
  metadata: {name: a}
  spec: {entityOperator: {userOperator: {reconciliationIntervalSeconds: 1, reconciliationIntervalMs: 5}}}
output:
  apiVersion: kafka.strimzi.io/v1
  kind: Kafka
  metadata: {name: a}
  spec: {entityOperator: {userOperator: {reconciliationIntervalMs: 5}}}
findings: [warning changed-value spec.entityOperator.userOperator.reconciliationIntervalSeconds]
---
name: a Kafka that needs a person
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: Kafka
  metadata: {name: a}
  spec:
    kafka:
      resources: {requests: {cpu: 1}}
      authorization: {type: keycloak, clientId: kafka}
      listeners:
        - authentication: {type: oauth, clientId: kafka}
        - authentication: {type: custom, secrets: [{secretName: s, key: k}]}
        - authentication: {type: tls, clientId: kafka}
findings:
  - error manual-step spec.kafka.resources
  - error manual-step spec.kafka.authorization
  - error manual-step spec.kafka.listeners[0].authentication
  - error manual-step spec.kafka.listeners[1].authentication.secrets
  - error manual-step spec.kafka.listeners[2].authentication.clientId
---
name: Open Policy Agent
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: Kafka
  metadata: {name: a}
  spec: {kafka: {authorization: {type: opa, url: u}}}
findings: [error manual-step spec.kafka.authorization]
---
name: storage overrides
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaNodePool
  metadata: {name: a}
  spec: {storage: {type: jbod, volumes: [{id: 0, overrides: [{broker: 0, class: fast}]}]}}
output:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaNodePool
  metadata: {name: a}
  spec: {storage: {type: jbod, volumes: [{id: 0}]}}
findings:
  - warning retired-field spec.storage.volumes[0].overrides
---
name: operation becomes operations
input:
  apiVersion: kafka.strimzi.io/v1alpha1
  kind: KafkaUser
  metadata: {name: a}
  spec: {authorization: {acls: [{operation: Read}, {operations: [Write]}]}}
output:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaUser
  metadata: {name: a}
  spec: {authorization: {acls: [{operations: [Read]}, {operations: [Write]}]}}
---
name: an ACL that the operator rejects is not made to work
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaUser
  metadata: {name: a}
  spec: {authorization: {acls: [{operation: Read, operations: [All]}]}}
findings: ["error manual-step spec.authorization.acls[0].operation"]
---
name: an ACL with no operation
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaUser
  metadata: {name: a}
  spec: {authorization: {acls: [{host: "*"}]}}
findings:
  - error manual-step spec.authorization.acls[0].operations
---
name: Strimzi 0.48 has no v1
for: "0.48"
input:
  apiVersion: kafka.strimzi.io/v1beta1
  kind: KafkaUser
  metadata: {name: a}
  spec: {authorization: {acls: [{operation: Read}]}}
output:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaUser
  metadata: {name: a}
  spec: {authorization: {acls: [{operation: Read}]}}
---
name: a KafkaTopic
input:
  apiVersion: kafka.strimzi.io/v1beta1
  kind: KafkaTopic
  metadata: {name: a}
  spec: {partitions: 3}
output:
  apiVersion: kafka.strimzi.io/v1
  kind: KafkaTopic
  metadata: {name: a}
  spec: {partitions: 3}
---
name: a Kafka with no spec
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: Kafka
  metadata: {name: a}
findings: [error manual-step spec]
---
name: a KafkaNodePool with no spec
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaNodePool
  metadata: {name: a}
findings: [error manual-step spec]
---
name: a KafkaRebalance with no spec
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaRebalance
  metadata: {name: a}
findings: [error manual-step spec]
---
name: a KafkaTopic with no spec
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaTopic
  metadata: {name: a}
findings: [error manual-step spec]
---
name: a KafkaUser with no spec
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaUser
  metadata: {name: a}
findings: [error manual-step spec]
---
name: a StrimziPodSet with no spec
input:
  apiVersion: core.strimzi.io/v1beta2
  kind: StrimziPodSet
  metadata: {name: a}
findings: [error manual-step spec]
---
name: brokers and disks stay until a node pool is known to have them
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: Kafka
  metadata: {name: a}
  spec:
    kafka: {version: 3.9.0, replicas: 3, storage: {type: persistent-claim, size: 2Ti}}
    zookeeper: {replicas: 3}
findings: [error manual-step spec.kafka.replicas, error manual-step spec.kafka.storage, error manual-step spec.zookeeper]
---
name: node pools do not show that ZooKeeper is unused
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: Kafka
  metadata: {name: a, annotations: {strimzi.io/node-pools: enabled}}
  spec:
    kafka: {version: 3.9.0, replicas: 3, storage: {type: persistent-claim, size: 2Ti}}
    zookeeper: {replicas: 3}
findings: [error manual-step spec.zookeeper]
---
name: the user says that node pools exist
answers: [strimzi/node-pools=exist]
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: Kafka
  metadata: {name: a}
  spec:
    kafka: {version: 3.9.0, replicas: 3, storage: {type: persistent-claim, size: 2Ti}}
    zookeeper: {replicas: 3}
output: {apiVersion: kafka.strimzi.io/v1, kind: Kafka, metadata: {name: a}, spec: {kafka: {version: 3.9.0}}}
findings: [warning retired-field spec.kafka.replicas, warning retired-field spec.kafka.storage, warning retired-field spec.zookeeper]
---
name: no answer overrules a migration that is under way
answers: [strimzi/node-pools=exist]
input:
  apiVersion: kafka.strimzi.io/v1beta2
  kind: Kafka
  metadata: {name: a, annotations: {strimzi.io/kraft: migration}}
  spec:
    kafka: {version: 3.9.0, replicas: 3, storage: {type: persistent-claim, size: 2Ti}}
    zookeeper: {replicas: 3}
  status: {kafkaMetadataState: KRaftDualWriting}
findings:
  - error manual-step metadata.annotations.strimzi.io/kraft
  - error manual-step status.kafkaMetadataState

format: 3
pack: strimzi
group: kafka.strimzi.io
kind: KafkaConnect
hub: v1
versions:
  v1beta2:
    - {require: spec, message: v1 requires it}
    - {use: clientAuthentication, in: spec.authentication}
    - manual: spec.externalConfiguration
      message: v1 does not have it
      hint: move its variables and volumes to spec.template.connectContainer and spec.template.pod; volumes then mount under /mnt
    - {default: spec.replicas, value: 3, reason: v1 requires it}
    - {drop: spec.template.deployment, reason: the workers run in a StrimziPodSet}
    - {drop: spec.tracing, when: 'self.?type.orValue("") == "jaeger"', reason: the operator ignores the type jaeger; opentelemetry took its place}
    - remainder: spec.tracing.type
    - in: spec.build.output
      rules:
        - {drop: additionalKanikoOptions, is: [[]], reason: it is empty}
        - drop: additionalKanikoOptions
          when: size(item.?additionalBuildOptions.orValue([])) > 0
          reason: the operator reads additionalBuildOptions instead
        - question: builder
          answers:
            kaniko: [{append: additionalKanikoOptions, to: additionalBuildOptions}]
            buildah: [{drop: additionalKanikoOptions, reason: Buildah does not read it}]
          unanswered:
            - manual: additionalKanikoOptions
              message: v1 has only additionalBuildOptions, and Buildah, the default builder from Strimzi 1.0, rejects Kaniko's options there
    - in: spec
      rules:
        - {merge: 'config["group.id"]', to: groupId, wins: target}
        - {merge: 'config["config.storage.topic"]', to: configStorageTopic, wins: target}
        - {merge: 'config["offset.storage.topic"]', to: offsetStorageTopic, wins: target}
        - {merge: 'config["status.storage.topic"]', to: statusStorageTopic, wins: target}
        - {cel: [groupId, configStorageTopic, offsetStorageTopic, statusStorageTopic], toHub: string(self), when: type(self) != string}
        - {default: groupId, value: connect-cluster, reason: v1 requires it}
        - {default: configStorageTopic, value: connect-cluster-configs, reason: v1 requires it}
        - {default: offsetStorageTopic, value: connect-cluster-offsets, reason: v1 requires it}
        - {default: statusStorageTopic, value: connect-cluster-status, reason: v1 requires it}
---
format: 3
pack: strimzi
group: kafka.strimzi.io
kind: KafkaConnector
hub: v1
versions:
  v1beta2:
    - {require: spec, message: v1 requires it}
    - in: spec
      rules:
        - {set: state, value: paused, replaces: pause, when: item.pause && !has(item.state)}
        - {drop: pause, reason: "state decides, and running is its default"}
preconditions:
  - forbid: spec.config["connector.plugin.version"]
    since: "0.50"
    message: Strimzi forbids this option from 0.50
    hint: set spec.version instead

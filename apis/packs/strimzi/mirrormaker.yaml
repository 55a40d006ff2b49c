format: 3
pack: strimzi
group: kafka.strimzi.io
kind: KafkaMirrorMaker2
hub: v1
versions:
  v1beta2:
    - {require: spec, message: v1 requires it}
    - manual: spec.externalConfiguration
      message: v1 does not have it
      hint: move its variables and volumes to spec.template.connectContainer and spec.template.pod; volumes then mount under /mnt
    - {default: spec.replicas, value: 3, reason: v1 requires it}
    - {drop: spec.template.deployment, reason: the workers run in a StrimziPodSet}
    - {drop: spec.tracing, when: 'self.?type.orValue("") == "jaeger"', reason: the operator ignores the type jaeger; opentelemetry took its place}
    - remainder: spec.tracing.type
    - manual: spec.clusters[*].authentication
      when: self.?type.orValue("") == "oauth"
      message: v1 has no type oauth
      hint: use the type custom, with the OAuth login module and callback handler in its config
    - drop: spec.clusters[*]
      when: >-
        self.alias != object.spec.?connectCluster.orValue("") &&
        !object.spec.?mirrors.orValue([]).exists(m, m.?sourceCluster.orValue("") == self.alias)
      reason: neither connectCluster nor a mirror's sourceCluster names it
    - set: spec.target
      expression: object.spec.clusters.filter(c, c.alias == object.spec.connectCluster)[0]
      replaces: spec.connectCluster
      when: self == null && object.spec.?clusters.orValue([]).exists(c, c.alias == object.spec.connectCluster)
    - {require: spec.target, message: v1 requires it, hint: "set it, or name one of spec.clusters in spec.connectCluster"}
    - {drop: spec.connectCluster, reason: spec.target takes its place}
    - in: spec.target
      rules:
        - {merge: 'config["group.id"]', to: groupId, when: "!has(item.groupId)"}
        - {merge: 'config["config.storage.topic"]', to: configStorageTopic, when: "!has(item.configStorageTopic)"}
        - {merge: 'config["offset.storage.topic"]', to: offsetStorageTopic, when: "!has(item.offsetStorageTopic)"}
        - {merge: 'config["status.storage.topic"]', to: statusStorageTopic, when: "!has(item.statusStorageTopic)"}
        - {cel: [groupId, configStorageTopic, offsetStorageTopic, statusStorageTopic], toHub: string(self), when: type(self) != string}
        - {default: groupId, value: mirrormaker2-cluster, reason: v1 requires it}
        - {default: configStorageTopic, value: mirrormaker2-cluster-configs, reason: v1 requires it}
        - {default: offsetStorageTopic, value: mirrormaker2-cluster-offsets, reason: v1 requires it}
        - {default: statusStorageTopic, value: mirrormaker2-cluster-status, reason: v1 requires it}
    - {default: spec.mirrors, value: [], reason: v1 requires it}
    - set: spec.mirrors[*].source
      expression: object.spec.clusters.filter(c, c.alias == item.sourceCluster)[0]
      replaces: ["spec.mirrors[*].sourceCluster", spec.clusters]
      when: self == null && has(item.sourceCluster) && object.spec.?clusters.orValue([]).exists(c, c.alias == item.sourceCluster)
    - {drop: spec.clusters, reason: spec.target and each mirror's source take its place}
    - in: spec.mirrors[*]
      rules:
        - {require: source, message: v1 requires it, hint: "set it, or name one of spec.clusters in sourceCluster"}
        - {drop: sourceCluster, reason: source takes its place}
        - manual: targetCluster
          when: has(object.spec.target) && self != object.spec.target.alias
          message: v1 mirrors only into the cluster that Connect runs on
          hint: give this mirror a KafkaMirrorMaker2 of its own
        - {drop: targetCluster, reason: every mirror goes to spec.target}
        - manual: heartbeatConnector
          message: v1 runs no heartbeat connector, so the heartbeats would stop
          hint: run MirrorHeartbeatConnector as a KafkaConnector if you need them, and remove this field
        - {merge: topicsBlacklistPattern, to: topicsExcludePattern, wins: target}
        - {merge: groupsBlacklistPattern, to: groupsExcludePattern, wins: target}
    - in: ["spec.mirrors[*].sourceConnector", "spec.mirrors[*].checkpointConnector"]
      rules:
        - {set: state, value: paused, replaces: pause, when: item.pause && !has(item.state)}
        - {drop: pause, reason: "state decides, and running is its default"}
    - {use: clientAuthentication, in: [spec.target.authentication, "spec.mirrors[*].source.authentication"]}
---
format: 3
pack: strimzi
group: kafka.strimzi.io
kind: KafkaMirrorMaker
removal: {message: Strimzi no longer runs MirrorMaker 1, hint: write a KafkaMirrorMaker2 in its place}

format: 3
pack: strimzi
group: kafka.strimzi.io
kind: Kafka
hub: v1
versions:
  v1beta2:
    - {require: spec, message: v1 requires it}
    - in: spec.kafka.listeners[*].authentication
      rules:
        - manual: .
          when: self.?type.orValue("") == "oauth"
          message: v1 has no type oauth
          hint: use the type custom, with the OAuth login module and callback handler in its listenerConfig
        - {manual: type, is: [oauth], message: v1 has no type oauth}
        - {manual: secrets, message: v1 does not have it, hint: mount the Secrets through spec.kafka.template}
        - manual: [
            accessTokenIsJwt, checkAccessTokenType, checkAudience, checkIssuer, clientAudience, clientGrantType, clientId,
            clientScope, clientSecret, connectTimeoutSeconds, customClaimCheck, disableTlsHostnameVerification, enableECDSA,
            enableMetrics, enableOauthBearer, enablePlain, failFast, fallbackUserNameClaim, fallbackUserNamePrefix, groupsClaim,
            groupsClaimDelimiter, httpRetries, httpRetryPauseMs, includeAcceptHeader, introspectionEndpointUri, jwksEndpointUri,
            jwksExpirySeconds, jwksIgnoreKeyUse, jwksMinRefreshPauseSeconds, jwksRefreshSeconds,
            maxSecondsWithoutReauthentication, readTimeoutSeconds, serverBearerTokenLocation, tlsTrustedCertificates,
            tokenEndpointUri, userInfoEndpointUri, userNameClaim, userNamePrefix, validIssuerUri, validTokenType]
          message: only the type oauth reads it, and v1 has neither
          hint: remove it
    - in: spec.kafka.authorization
      rules:
        - manual: .
          when: self.?type.orValue("") in ["keycloak", "opa"]
          message: v1 has neither the type keycloak nor opa
          hint: use the type custom with its authorizerClass, and put the settings in spec.kafka.config
        - {manual: type, is: [keycloak, opa], message: v1 has neither the type keycloak nor opa}
        - manual: [
            allowOnError, clientId, connectTimeoutSeconds, delegateToKafkaAcls, disableTlsHostnameVerification, enableMetrics,
            expireAfterMs, grantsAlwaysLatest, grantsGcPeriodSeconds, grantsMaxIdleTimeSeconds, grantsRefreshPeriodSeconds,
            grantsRefreshPoolSize, httpRetries, includeAcceptHeader, initialCacheCapacity, maximumCacheSize, readTimeoutSeconds,
            tlsTrustedCertificates, tokenEndpointUri, url]
          message: only the types keycloak and opa read it, and v1 has none of them
          hint: remove it
    - manual: spec.kafka.resources
      message: v1 sets resources only in node pools
      hint: copy it to spec.resources of each KafkaNodePool that has none, and remove it here
    # A Kafka's node pools may be in another repository, so only the Kafka itself or the user can say that they exist.
    - manual: 'metadata.annotations["strimzi.io/kraft"]'
      is: [disabled, migration, rollback]
      message: &zookeeper this cluster still needs ZooKeeper, which no release with v1 supports
      hint: &kraft finish the migration to KRaft on Strimzi 0.45, and convert again
    - {manual: status.kafkaMetadataState, when: self != "KRaft", message: *zookeeper, hint: *kraft}
    - drop: spec.zookeeper
      when: >-
        object.?metadata.?annotations[?"strimzi.io/kraft"].orValue("") == "enabled" ||
        object.?status.?kafkaMetadataState.orValue("") == "KRaft"
      reason: the cluster runs on KRaft
    - drop: [spec.kafka.replicas, spec.kafka.storage]
      when: >-
        object.?metadata.?annotations[?"strimzi.io/node-pools"].orValue("") == "enabled" ||
        size(object.?status.?kafkaNodePools.orValue([])) > 0
      reason: the cluster's KafkaNodePools set it
    - question: node-pools
      answers:
        exist:
          - {drop: [spec.zookeeper, spec.kafka.replicas, spec.kafka.storage], reason: the cluster runs on KRaft with KafkaNodePools}
      unanswered:
        - manual: spec.zookeeper
          message: v1 has no ZooKeeper, and nothing shows that this cluster has moved to KRaft
          hint: migrate it to KRaft on Strimzi 0.45 first
        - manual: [spec.kafka.replicas, spec.kafka.storage]
          message: v1 sets it only in a KafkaNodePool, and nothing shows that this cluster has one
          hint: write a KafkaNodePool named kafka with these replicas and this storage, so that the brokers keep their disks
    - {drop: spec.kafka.template.statefulset, reason: the brokers run in StrimziPodSets}
    - {drop: spec.jmxTrans, reason: Strimzi no longer runs JmxTrans}
    - {drop: spec.kafkaExporter.template.service, reason: the exporter has no Service}
    - in: [spec.cruiseControl, spec.entityOperator]
      rules:
        - {drop: [tlsSidecar, template.tlsSidecarContainer], reason: there is no TLS sidecar any more}
    - drop:
        - spec.cruiseControl.brokerCapacity.cpuUtilization
        - spec.cruiseControl.brokerCapacity.disk
        - spec.entityOperator.topicOperator.topicMetadataMaxAttempts
      reason: the operator ignores it
    - in: [spec.entityOperator.topicOperator, spec.entityOperator.userOperator]
      rules:
        - set: reconciliationIntervalMs
          expression: item.reconciliationIntervalSeconds * 1000
          replaces: reconciliationIntervalSeconds
          wins: target
        - {drop: zookeeperSessionTimeoutSeconds, reason: the operator ignores it}
    - drop: [status.kafkaMetadataState, status.registeredNodeIds, "status.listeners[*].type"]
      reason: the operator no longer writes it
---
format: 3
pack: strimzi
group: kafka.strimzi.io
kind: KafkaNodePool
hub: v1
versions:
  v1beta2:
    - {require: spec, message: v1 requires it}
    - drop: [spec.storage.overrides, "spec.storage.volumes[*].overrides"]
      reason: Strimzi ignores it since 0.46; give each storage class a node pool of its own
---
format: 3
pack: strimzi
group: kafka.strimzi.io
kind: KafkaRebalance
hub: v1
versions:
  v1beta2:
    - {require: spec, message: v1 requires it, hint: "write spec: {} to keep the defaults"}
---
format: 3
pack: strimzi
group: kafka.strimzi.io
kind: KafkaTopic
hub: v1
versions:
  v1beta2: &v1beta2
    - {require: spec, message: v1 requires it, hint: "write spec: {} to keep the defaults"}
  v1beta1: *v1beta2
  v1alpha1: *v1beta2
---
format: 3
pack: strimzi
group: kafka.strimzi.io
kind: KafkaUser
hub: v1
versions:
  v1beta2: &v1beta2
    - {require: spec, message: v1 requires it, hint: "write spec: {} to keep the defaults"}
    - in: spec.authorization.acls[*]
      rules:
        - {append: operation, to: operations, when: "!has(item.operations)"}
        - manual: operation
          message: the operator rejects a rule that also has operations, so converting it would grant access that is not granted now
          hint: list what the rule should cover in operations, and remove this field
        - {require: operations, message: v1 requires it, hint: list the operations that this rule allows or denies}
  v1beta1: *v1beta2
  v1alpha1: *v1beta2
---
format: 3
pack: strimzi
group: core.strimzi.io
kind: StrimziPodSet
hub: v1
versions:
  v1beta2:
    - {require: spec, message: v1 requires it}

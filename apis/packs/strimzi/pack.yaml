format: 3
pack: strimzi
title: Strimzi
releases: [
  "0.45", "0.46", "0.47", "0.48", "0.49", "0.50", "0.51", "1.0", "1.1", "1.2"]
guide: https://strimzi.io/docs/operators/latest/deploying
questions:
  node-pools:
    answers:
      exist: says that each Kafka already runs on KRaft with KafkaNodePools, and removes its zookeeper, replicas and storage
  builder:
    answers:
      kaniko: moves additionalKanikoOptions to additionalBuildOptions, for an operator with UseConnectBuildWithBuildah turned off
      buildah: removes them, as Buildah does not read them
---
format: 3
fragments:
  clientAuthentication:
    - manual: .
      when: self.?type.orValue("") == "oauth"
      message: v1 has no type oauth
      hint: use the type custom, with the OAuth login module and callback handler in its config
    - {manual: type, is: [oauth], message: v1 has no type oauth}
    - manual: [
        accessToken, accessTokenIsJwt, accessTokenLocation, audience, clientAssertion, clientAssertionLocation,
        clientAssertionType, clientId, clientSecret, connectTimeoutSeconds, disableTlsHostnameVerification, enableMetrics,
        grantType, httpRetries, httpRetryPauseMs, includeAcceptHeader, maxTokenExpirySeconds, readTimeoutSeconds,
        refreshToken, saslExtensions, scope, tlsTrustedCertificates, tokenEndpointUri]
      message: only the type oauth reads it, and v1 has neither
      hint: remove it

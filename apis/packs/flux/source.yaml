format: 3
pack: flux
group: source.toolkit.fluxcd.io
kind: GitRepository
hub: v1
versions:
  v1beta2:
    - {drop: status.contentConfigChecksum, reason: the controller no longer writes it}
    - {drop: status.artifact, when: "!has(self.digest)", reason: "it has no digest, so the controller makes it again"}
    - {drop: status.includedArtifacts, when: "self.exists(a, !has(a.digest))", reason: "one has no digest, so the controller lists them again"}
    - &both
      - {drop: spec.gitImplementation, reason: the controller ignores it and always uses go-git}
      - {drop: spec.accessFrom, reason: the controller never enforced it}
      - {drop: status.url, reason: status.artifact.url has the address}
  v1beta1:
    - {require: spec.verify.secretRef, message: later versions require it, hint: "name the Secret that holds the public keys, or remove verify"}
    - {use: interval, in: spec.interval}
    - {use: timeout, in: spec.timeout}
    - {drop: [status.artifact, status.includedArtifacts], reason: "it has no digest, so the controller makes it again"}
    - *both
---
format: 3
pack: flux
group: source.toolkit.fluxcd.io
kind: Bucket
hub: v1
versions:
  v1beta2:
    - {drop: status.artifact, when: "!has(self.digest)", reason: "it has no digest, so the controller makes it again"}
    - &both {drop: spec.accessFrom, reason: the controller never enforced it}
  v1beta1:
    - {use: interval, in: spec.interval}
    - {use: timeout, in: spec.timeout}
    - {drop: status.artifact, reason: "it has no digest, so the controller makes it again"}
    - *both
---
format: 3
pack: flux
group: source.toolkit.fluxcd.io
kind: HelmChart
hub: v1
versions:
  v1beta2:
    - manual: spec.verify
      when: object.spec.?sourceRef.?kind.orValue("") in ["GitRepository", "Bucket"]
      message: only a chart from a HelmRepository is verified, and v1 rejects the field for others
      hint: remove it, or take the chart from an OCI HelmRepository
    - {drop: status.artifact, when: "!has(self.digest)", reason: "it has no digest, so the controller makes it again"}
    - &both
      - {use: valuesFile, in: spec}
      - {drop: spec.accessFrom, reason: the controller never enforced it}
  v1beta1:
    - {use: interval, in: spec.interval}
    - {drop: status.artifact, reason: "it has no digest, so the controller makes it again"}
    - *both
---
format: 3
pack: flux
group: source.toolkit.fluxcd.io
kind: HelmRepository
hub: v1
versions:
  v1beta2:
    - {drop: status.artifact, when: "!has(self.digest)", reason: "it has no digest, so the controller makes it again"}
    - &both
      - manual: spec.url
        when: '!self.matches(r"^(https?|oci)://")'
        message: v1 takes only http, https and oci addresses
      # The default of 60s moved from the schema to the controller.
      - remainder: spec.timeout
  v1beta1:
    - {use: interval, in: spec.interval}
    - {use: timeout, in: spec.timeout}
    - {drop: status.artifact, reason: "it has no digest, so the controller makes it again"}
    - *both
---
format: 3
pack: flux
group: source.toolkit.fluxcd.io
kind: OCIRepository
hub: v1
versions:
  v1beta2:
    - {drop: status.contentConfigChecksum, reason: the controller no longer writes it}
    - {drop: status.artifact, when: "!has(self.digest)", reason: "it has no digest, so the controller makes it again"}

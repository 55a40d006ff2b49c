# The parts that many kinds share. v1beta2 rejects most empty lists and objects, which v1beta1 read as absent.
format: 3
pack: cluster-api
takesPlaceholders: true
fragments:
  # A duration, as whole seconds. Cluster API's converter cuts a fraction off, and 0 often means no limit.
  seconds:
    - manual: .
      when: >-
        !self.matches("^(0|([0-9]{1,9}(\\.[0-9]+)?(h|m|s|ms|us|ns))+)$") ||
        duration(self) > duration("2147483647s") || duration(self) != duration(string(duration(self).getSeconds()) + "s")
      message: v1beta2 takes a whole number of seconds that is not negative
      hint: write a duration such as 90s or 5m
    - cel: .
      toHub: 'self.matches("^(0|([0-9]{1,9}(\\.[0-9]+)?(h|m|s|ms|us|ns))+)$") ? dyn(duration(self).getSeconds()) : self'
      fromHub: string(self) + "s"

  notNegative:
    - {manual: ., when: type(self) == int && self < 0, message: v1beta2 allows no negative number here, hint: remove it}

  port:
    - {manual: ., when: type(self) == int && (self < 0 || self > 65535), message: v1beta2 allows only ports from 1 to 65535, hint: correct or remove it}

  # The patterns let a name pass that clusterctl or Flux fills in later, such as ${CLUSTER_NAME}-md-0.
  name:
    - manual: .
      when: >-
        !self.contains("${") &&
        (size(self) > 253 || !self.matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"))
      message: v1beta2 allows only a DNS subdomain here
      hint: use lower-case letters, digits, hyphens and dots

  kindAndName:
    - {require: [kind, name], message: a reference needs it in v1beta2, hint: add it or remove the reference}
    - manual: kind
      when: '!self.contains("${") && !self.matches("^[a-zA-Z]([-a-zA-Z0-9]{0,61}[a-zA-Z0-9])?$")'
      message: it is not the name of a kind
      hint: correct it
    - {use: name, in: name}

  groupAndVersion:
    - manual: .
      when: >-
        !self.contains("${") && (size(self.split("/")[0]) > 253 || size(self) > 317 ||
        !self.matches("^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[a-z]([-a-z0-9]*[a-z0-9])?$"))
      message: v1beta2 needs an API group here
      hint: write it as GROUP/VERSION

  # An ObjectReference, cut down to apiVersion, kind and name.
  templateRef:
    - {require: apiVersion, message: a reference needs it in v1beta2, hint: add it or remove the reference}
    - {use: groupAndVersion, in: apiVersion}
    - {use: kindAndName}
    - {dropEmpty: namespace}
    - {drop: namespace, when: 'object.?metadata.?namespace.orValue("") == self', quiet: true, reason: it is the object's own}
    - manual: namespace
      when: object.?metadata.?namespace.orValue("") != ""
      message: it may differ from the object's own, and v1beta2 cannot refer to another namespace
      hint: make sure that both objects are in one namespace, and remove this field
    - {drop: namespace, reason: v1beta2 always looks in the namespace of the object that holds the reference}
    - {drop: [uid, resourceVersion, fieldPath], reason: Cluster API finds the object by its name}

  # A reference with no version: Cluster API reads the version from the contract label of the CRD.
  contractRef:
    - {use: templateRef}
    - set: apiGroup
      expression: 'item.apiVersion.contains("/") || !item.apiVersion.contains("${") ? item.apiVersion.split("/")[0] : fail("its group is filled in later")'
      replaces: apiVersion

  nodeTimeouts:
    - {use: seconds, in: [nodeDrainTimeout, nodeVolumeDetachTimeout, nodeDeletionTimeout]}
    - {move: nodeDrainTimeout, to: deletion.nodeDrainTimeoutSeconds}
    - {move: nodeVolumeDetachTimeout, to: deletion.nodeVolumeDetachTimeoutSeconds}
    - {move: nodeDeletionTimeout, to: deletion.nodeDeletionTimeoutSeconds}

  # The labels and annotations of a template.
  objectMeta:
    - {dropEmpty: [metadata.labels, metadata.annotations, metadata]}

  # The spec of a MachineHealthCheck, and the same settings in a Cluster or ClusterClass.
  healthCheck:
    - {dropEmpty: [unhealthyConditions, remediationTemplate]}
    - {use: seconds, in: [nodeStartupTimeout, "unhealthyConditions[*].timeout", "unhealthyMachineConditions[*].timeout"]}
    - {use: templateRef, in: remediationTemplate}
    - in: ["unhealthyConditions[*]", "unhealthyMachineConditions[*]"]
      rules:
        - {move: timeout, to: timeoutSeconds}
    - {move: nodeStartupTimeout, to: checks.nodeStartupTimeoutSeconds}
    - {move: unhealthyConditions, to: checks.unhealthyNodeConditions}
    - {move: unhealthyMachineConditions, to: checks.unhealthyMachineConditions}
    - {move: maxUnhealthy, to: remediation.triggerIf.unhealthyLessThanOrEqualTo}
    - {move: unhealthyRange, to: remediation.triggerIf.unhealthyInRange}
    - {move: remediationTemplate, to: remediation.templateRef}

  # A MachineDeployment's strategy. The caller has moved strategy.remediation away, since its new place differs by kind.
  rolloutStrategy:
    - {move: strategy.rollingUpdate.deletePolicy, to: deletion.order}
    - {dropEmpty: [strategy.rollingUpdate, strategy]}
    - {default: strategy.type, value: RollingUpdate, reason: "v1beta2 requires it, and that was the default"}
    - {move: strategy, to: rollout.strategy}

  # The same strategy in a Cluster or ClusterClass, whose machineHealthCheck has become healthCheck.
  embeddedStrategy:
    - {move: strategy.remediation.maxInFlight, to: healthCheck.remediation.maxInFlight}
    - {dropEmpty: strategy.remediation}
    - {use: rolloutStrategy}

  # status.conditions changes its type: the old conditions are deprecated, and those of status.v1beta2 take their place.
  conditions:
    - {move: conditions, to: deprecated.v1beta1.conditions}
    - {move: v1beta2.conditions, to: conditions}

  failure:
    - {move: failureReason, to: deprecated.v1beta1.failureReason}
    - {move: failureMessage, to: deprecated.v1beta1.failureMessage}

  # The counters keep their names but count by other rules, so they change places as the conditions do.
  replicas:
    - {move: readyReplicas, to: deprecated.v1beta1.readyReplicas}
    - {move: v1beta2.readyReplicas, to: readyReplicas}
    - {move: v1beta2.availableReplicas, to: availableReplicas}
    - {move: v1beta2.upToDateReplicas, to: upToDateReplicas}

  # The last rules of every kind that has a status.
  status:
    - {use: conditions, in: status}
    - {dropEmpty: status.observedGeneration, is: [0]}
    - {dropEmpty: [status.v1beta2, status]}

  requiredSpec:
    - {require: spec, message: v1beta2 requires it, hint: complete the object or delete it}

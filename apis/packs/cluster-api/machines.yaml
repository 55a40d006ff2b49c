format: 3
pack: cluster-api
takesPlaceholders: true
fragments:
  machineSpec:
    - {dropEmpty: [bootstrap.configRef, readinessGates]}
    - {use: contractRef, in: [infrastructureRef, bootstrap.configRef]}
    - {use: nodeTimeouts}

  # What the specs of a MachineSet, a MachineDeployment and a MachinePool share.
  machineTemplate:
    - {require: [template, template.spec], message: v1beta2 requires it, hint: describe the machines}
    - {use: objectMeta, in: template}
    - {use: machineSpec, in: template.spec}
    - {use: notNegative, in: minReadySeconds}
    - {move: minReadySeconds, to: template.spec.minReadySeconds}

  machineNaming:
    - {dropEmpty: machineNamingStrategy}
    - {move: machineNamingStrategy, to: machineNaming}

  machineInitialization:
    - {move: bootstrapReady, to: initialization.bootstrapDataSecretCreated}
    - {move: infrastructureReady, to: initialization.infrastructureProvisioned}
---
format: 3
pack: cluster-api
group: cluster.x-k8s.io
kind: Machine
hub: v1beta2
takesPlaceholders: true
versions:
  v1beta1:
    - {use: requiredSpec}
    - {use: machineSpec, in: spec}
    - in: status
      rules:
        - {use: machineInitialization}
        - {use: failure}
        - drop: [nodeRef.apiVersion, nodeRef.kind, nodeRef.namespace, nodeRef.uid, nodeRef.resourceVersion, nodeRef.fieldPath]
          reason: v1beta2 records only the name of the Node
        - {dropEmpty: [nodeRef.name, nodeRef]}
        - {require: nodeRef.name, message: v1beta2 requires it, hint: remove status.nodeRef}
        - {use: name, in: nodeRef.name}
    - {use: status}
---
format: 3
pack: cluster-api
group: cluster.x-k8s.io
kind: MachineSet
hub: v1beta2
takesPlaceholders: true
versions:
  v1beta1:
    - {use: requiredSpec}
    - in: spec
      rules:
        - {use: machineTemplate}
        - {use: machineNaming}
        - {move: deletePolicy, to: deletion.order}
    - in: status
      rules:
        - {move: availableReplicas, to: deprecated.v1beta1.availableReplicas}
        - {move: fullyLabeledReplicas, to: deprecated.v1beta1.fullyLabeledReplicas}
        - {use: replicas}
        - {use: failure}
    - {use: status}
---
format: 3
pack: cluster-api
group: cluster.x-k8s.io
kind: MachineDeployment
hub: v1beta2
takesPlaceholders: true
versions:
  v1beta1:
    - {use: requiredSpec}
    - in: spec
      rules:
        - {use: machineTemplate}
        - {use: machineNaming}
        - {move: strategy.remediation, to: remediation}
        - {dropEmpty: remediation}
        - {use: rolloutStrategy}
        - {move: rolloutAfter, to: rollout.after}
        - {drop: progressDeadlineSeconds, reason: Cluster API never acted on it}
        - {drop: revisionHistoryLimit, reason: "from 1.11, Cluster API deletes every old MachineSet that has no replicas"}
    - in: status
      rules:
        - {move: availableReplicas, to: deprecated.v1beta1.availableReplicas}
        - {move: unavailableReplicas, to: deprecated.v1beta1.unavailableReplicas}
        - {move: updatedReplicas, to: deprecated.v1beta1.updatedReplicas}
        - {use: replicas}
    - {use: status}
---
format: 3
pack: cluster-api
group: cluster.x-k8s.io
kind: MachinePool
hub: v1beta2
takesPlaceholders: true
versions:
  v1beta1:
    - {use: requiredSpec}
    - {use: machineTemplate, in: spec}
    - in: status
      rules:
        - {move: availableReplicas, to: deprecated.v1beta1.availableReplicas}
        - {move: unavailableReplicas, to: deprecated.v1beta1.unavailableReplicas}
        - {use: replicas}
        - {use: machineInitialization}
        - {use: failure}
    - {use: status}
---
format: 3
pack: cluster-api
group: cluster.x-k8s.io
kind: MachineHealthCheck
hub: v1beta2
takesPlaceholders: true
versions:
  v1beta1:
    - {use: requiredSpec}
    - {use: healthCheck, in: spec}
    - {use: status}
---
format: 3
pack: cluster-api
group: cluster.x-k8s.io
kind: MachineDrainRule
hub: v1beta2
versions:
  v1beta1: []
---
# MachinePool left this group in 0.4, before v1beta1 existed. Manifests that only had their version changed still name it.
format: 3
pack: cluster-api
group: exp.cluster.x-k8s.io
lifecycles:
  MachinePool:
    v1beta1: {served: false}
---
format: 3
pack: cluster-api
group: exp.cluster.x-k8s.io
kind: MachinePool
removal:
  message: MachinePool is in the group cluster.x-k8s.io from 0.4
  hint: change its apiVersion to cluster.x-k8s.io/v1beta1, and convert again

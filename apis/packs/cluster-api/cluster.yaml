format: 3
pack: cluster-api
takesPlaceholders: true
fragments:
  variableValue:
    - {dropEmpty: definitionFrom}
    - {manual: definitionFrom, message: v1beta2 has one value for each variable, hint: keep one value and remove definitionFrom}

  # What the control plane, a MachineDeployment and a MachinePool of a topology share.
  topologyMachines:
    - {use: objectMeta}
    - {use: nodeTimeouts}
    - {use: variableValue, in: "variables.overrides[*]"}
    - {dropEmpty: [variables.overrides, variables]}

  topologyHealthCheck:
    - {use: healthCheck, in: machineHealthCheck}
    - {move: machineHealthCheck.enable, to: machineHealthCheck.enabled}
    - {dropEmpty: machineHealthCheck}
    - {move: machineHealthCheck, to: healthCheck}

  classOverride:
    - manual: .
      is: [[]]
      message: up to 1.10 an empty list overrode the list of the ClusterClass, and v1beta2 cannot say that
      hint: remove it to inherit the class's list, or use a class that has none
---
format: 3
pack: cluster-api
group: cluster.x-k8s.io
kind: Cluster
hub: v1beta2
takesPlaceholders: true
versions:
  v1beta1:
    - in: spec
      rules:
        - {dropEmpty: [infrastructureRef, controlPlaneRef, availabilityGates]}
        - {use: contractRef, in: [infrastructureRef, controlPlaneRef]}
        - {use: port, in: [controlPlaneEndpoint.port, clusterNetwork.apiServerPort]}
        - {dropEmpty: [controlPlaneEndpoint.port, clusterNetwork.apiServerPort], is: [0]}
        - {dropEmpty: [controlPlaneEndpoint.host, controlPlaneEndpoint]}
        - {dropEmpty: [clusterNetwork.pods, clusterNetwork.services], is: [{cidrBlocks: []}]}
        - {dropEmpty: clusterNetwork}
    - in: spec.topology
      rules:
        - {use: name, in: [class, "workers.machineDeployments[*].name", "workers.machinePools[*].name"]}
        - {move: class, to: classRef.name}
        - {move: classNamespace, to: classRef.namespace}
        - {drop: rolloutAfter, reason: Cluster API never acted on it}
        - {use: variableValue, in: "variables[*]"}
        - use: classOverride
          in: [controlPlane.readinessGates, "workers.machineDeployments[*].readinessGates", "workers.machinePools[*].failureDomains"]
        - {use: notNegative, in: ["workers.machineDeployments[*].minReadySeconds", "workers.machinePools[*].minReadySeconds"]}
        - {use: topologyMachines, in: [controlPlane, "workers.machineDeployments[*]", "workers.machinePools[*]"]}
        - {use: topologyHealthCheck, in: [controlPlane, "workers.machineDeployments[*]"]}
        - {use: embeddedStrategy, in: "workers.machineDeployments[*]"}
        - {dropEmpty: [variables, controlPlane, workers.machineDeployments, workers.machinePools, workers]}
    - {dropEmpty: spec}
    - {default: spec, value: {paused: false}, reason: v1beta2 requires a spec with at least one field}
    - in: status
      rules:
        - {move: infrastructureReady, to: initialization.infrastructureProvisioned}
        - {move: controlPlaneReady, to: initialization.controlPlaneInitialized}
        - {move: v1beta2.controlPlane, to: controlPlane}
        - {move: v1beta2.workers, to: workers}
        - {dropEmpty: failureDomains}
        - {mapToList: failureDomains, key: name}
        - {use: failure}
    - {use: status}

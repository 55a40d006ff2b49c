name: a Machine
input:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata: {name: a}
  spec:
    clusterName: prod
    readinessGates: []
    bootstrap: {configRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfig, name: a}}
    infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: DockerMachine, name: a, namespace: fleet}
    nodeDrainTimeout: 0s
    nodeVolumeDetachTimeout: 1.5h
    nodeDeletionTimeout: 10s
  status:
    bootstrapReady: true
    infrastructureReady: false
    nodeRef: {apiVersion: v1, kind: Node, name: node-a}
output:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: Machine
  metadata: {name: a}
  spec:
    clusterName: prod
    bootstrap: {configRef: {kind: KubeadmConfig, name: a, apiGroup: bootstrap.cluster.x-k8s.io}}
    infrastructureRef: {kind: DockerMachine, name: a, apiGroup: infrastructure.cluster.x-k8s.io}
    deletion: {nodeDrainTimeoutSeconds: 0, nodeVolumeDetachTimeoutSeconds: 5400, nodeDeletionTimeoutSeconds: 10}
  status: {nodeRef: {name: node-a}, initialization: {bootstrapDataSecretCreated: true, infrastructureProvisioned: false}}
findings:
  - warning retired-field spec.infrastructureRef.namespace
  - warning retired-field status.nodeRef.apiVersion
  - warning retired-field status.nodeRef.kind
---
name: a Machine with no spec and a Node with no name
input:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata: {name: a}
  status: {nodeRef: {name: ""}}
findings:
  - error manual-step spec
---
name: a MachineSet
input:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachineSet
  metadata: {name: a}
  spec:
    clusterName: prod
    selector: {}
    deletePolicy: Newest
    machineNamingStrategy: {template: "{{ .random }}"}
    template:
      spec:
        clusterName: prod
        bootstrap: {dataSecretName: ""}
        infrastructureRef: {apiVersion: example.org/v1, kind: MachineTemplate, name: a}
  status:
    readyReplicas: 1
    availableReplicas: 2
    fullyLabeledReplicas: 3
    v1beta2: {readyReplicas: 4, availableReplicas: 5, upToDateReplicas: 6}
output:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachineSet
  metadata: {name: a}
  spec:
    clusterName: prod
    selector: {}
    deletion: {order: Newest}
    machineNaming: {template: "{{ .random }}"}
    template:
      spec:
        clusterName: prod
        bootstrap: {dataSecretName: ""}
        infrastructureRef: {kind: MachineTemplate, name: a, apiGroup: example.org}
  status:
    readyReplicas: 4
    availableReplicas: 5
    deprecated: {v1beta1: {availableReplicas: 2, fullyLabeledReplicas: 3, readyReplicas: 1}}
    upToDateReplicas: 6
---
name: a MachineSet with no template
input:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachineSet
  metadata: {name: a}
  spec: {clusterName: prod, selector: {}}
findings:
  - error manual-step spec.template
---
name: a MachineDeployment
input:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachineDeployment
  metadata: {name: a}
  spec:
    clusterName: prod
    selector: {}
    minReadySeconds: 30
    progressDeadlineSeconds: 600
    revisionHistoryLimit: 1
    rolloutAfter: "2025-01-01T00:00:00Z"
    machineNamingStrategy: {}
    strategy: {rollingUpdate: {deletePolicy: Oldest}, remediation: {}}
    template:
      metadata: {labels: {}}
      spec:
        clusterName: prod
        bootstrap: {dataSecretName: a}
        infrastructureRef: {apiVersion: example.org/v1, kind: MachineTemplate, name: a}
  status: {availableReplicas: 1, unavailableReplicas: 2, updatedReplicas: 3}
output:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachineDeployment
  metadata: {name: a}
  spec:
    clusterName: prod
    selector: {}
    rollout: {after: "2025-01-01T00:00:00Z"}
    deletion: {order: Oldest}
    template:
      spec:
        clusterName: prod
        bootstrap: {dataSecretName: a}
        infrastructureRef: {kind: MachineTemplate, name: a, apiGroup: example.org}
        minReadySeconds: 30
  status: {deprecated: {v1beta1: {availableReplicas: 1, unavailableReplicas: 2, updatedReplicas: 3}}}
findings:
  - warning retired-field spec.progressDeadlineSeconds
  - warning retired-field spec.revisionHistoryLimit
---
name: a MachinePool
input:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachinePool
  metadata: {name: a}
  spec:
    clusterName: prod
    minReadySeconds: 30
    template:
      spec:
        clusterName: prod
        bootstrap: {dataSecretName: a}
        infrastructureRef: {apiVersion: example.org/v1, kind: MachinePool, name: a}
  status: {availableReplicas: 1, unavailableReplicas: 2}
output:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachinePool
  metadata: {name: a}
  spec:
    clusterName: prod
    template:
      spec:
        clusterName: prod
        bootstrap: {dataSecretName: a}
        infrastructureRef: {kind: MachinePool, name: a, apiGroup: example.org}
        minReadySeconds: 30
  status: {deprecated: {v1beta1: {availableReplicas: 1, unavailableReplicas: 2}}}
---
name: a MachineHealthCheck
input:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachineHealthCheck
  metadata: {name: a}
  spec:
    clusterName: prod
    selector: {}
    maxUnhealthy: 40%
    unhealthyRange: "[1-3]"
    nodeStartupTimeout: 10m
    unhealthyConditions: [{type: Ready, status: Unknown, timeout: 300s}]
    unhealthyMachineConditions: [{type: Custom, status: "False", timeout: 1m}]
    remediationTemplate: {apiVersion: example.org/v1, kind: RemediationTemplate, name: a}
output:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachineHealthCheck
  metadata: {name: a}
  spec:
    clusterName: prod
    selector: {}
    remediation:
      triggerIf: {unhealthyLessThanOrEqualTo: 40%, unhealthyInRange: "[1-3]"}
      templateRef: {apiVersion: example.org/v1, kind: RemediationTemplate, name: a}
    checks:
      nodeStartupTimeoutSeconds: 600
      unhealthyNodeConditions: [{type: Ready, status: Unknown, timeoutSeconds: 300}]
      unhealthyMachineConditions: [{type: Custom, status: "False", timeoutSeconds: 60}]
---
name: a MachineHealthCheck with no conditions
input:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachineHealthCheck
  metadata: {name: a}
  spec: {clusterName: prod, selector: {}, unhealthyConditions: []}
output:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachineHealthCheck
  metadata: {name: a}
  spec: {clusterName: prod, selector: {}}
---
name: a version that is no longer served
input:
  apiVersion: cluster.x-k8s.io/v1alpha4
  kind: MachineDeployment
  metadata: {name: a}
findings:
  - error manual-step apiVersion
---
name: a Machine whose Node is named in another way
input:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: Machine
  metadata: {name: a}
  status: {nodeRef: {hostname: a}}
findings:
  - error manual-step spec
  - error manual-step status.nodeRef.name
---
name: a MachinePool in its former group
input:
  apiVersion: exp.cluster.x-k8s.io/v1beta1
  kind: MachinePool
  metadata: {name: a}
findings:
  - error manual-step apiVersion

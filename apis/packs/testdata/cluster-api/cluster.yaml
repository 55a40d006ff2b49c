name: a Cluster with references
input:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: Cluster
  metadata: {name: prod, namespace: fleet}
  spec:
    availabilityGates: []
    clusterNetwork: {apiServerPort: 0, pods: {cidrBlocks: []}}
    controlPlaneEndpoint: {host: "", port: 0}
    controlPlaneRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlane, name: prod, namespace: fleet, uid: "1"}
    infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSCluster, name: "${CLUSTER_NAME}", namespace: ""}
  status:
    observedGeneration: 0
    infrastructureReady: true
    controlPlaneReady: true
    failureReason: InvalidConfiguration
    failureMessage: no subnet
    failureDomains: {b: {controlPlane: true}, a: {}}
    conditions: [{type: Ready, status: "True"}]
    v1beta2:
      conditions: [{type: Available, status: "True"}]
      controlPlane: {replicas: 3}
      workers: {replicas: 2}
output:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: Cluster
  metadata: {name: prod, namespace: fleet}
  spec:
    controlPlaneRef: {kind: KubeadmControlPlane, name: prod, apiGroup: controlplane.cluster.x-k8s.io}
    infrastructureRef: {kind: AWSCluster, name: "${CLUSTER_NAME}", apiGroup: infrastructure.cluster.x-k8s.io}
  status:
    failureDomains: [{name: a}, {name: b, controlPlane: true}]
    conditions: [{type: Available, status: "True"}]
    workers: {replicas: 2}
    controlPlane: {replicas: 3}
    initialization: {infrastructureProvisioned: true, controlPlaneInitialized: true}
    deprecated:
      v1beta1: {failureReason: InvalidConfiguration, failureMessage: no subnet, conditions: [{type: Ready, status: "True"}]}
findings:
  - warning retired-field spec.controlPlaneRef.uid
---
name: a Cluster that sets nothing
input:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: Cluster
  metadata: {name: prod}
  spec: {clusterNetwork: {}}
  status: {failureDomains: {}, v1beta2: {}}
output:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: Cluster
  metadata: {name: prod}
  spec: {paused: false}
findings:
  - warning default-changed spec
---
name: a Cluster with a topology
input:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: Cluster
  metadata: {name: prod}
  spec:
    topology:
      class: standard
      classNamespace: classes
      version: v1.33.0
      rolloutAfter: "2025-01-01T00:00:00Z"
      variables: [{name: region, value: {}, definitionFrom: ""}]
      controlPlane: {metadata: {}, variables: {overrides: []}, machineHealthCheck: {}}
      workers:
        machinePools: []
        machineDeployments:
          - name: md-0
            class: worker
            nodeDrainTimeout: 1m30s
            machineHealthCheck: {enable: true, maxUnhealthy: 40%}
            strategy: {rollingUpdate: {maxSurge: 2, deletePolicy: Oldest}, remediation: {maxInFlight: 1}}
          - {name: md-1, class: worker, strategy: {remediation: {}}}
output:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: Cluster
  metadata: {name: prod}
  spec:
    topology:
      version: v1.33.0
      variables: [{name: region, value: {}}]
      workers:
        machineDeployments:
          - name: md-0
            class: worker
            deletion: {nodeDrainTimeoutSeconds: 90, order: Oldest}
            healthCheck: {enabled: true, remediation: {triggerIf: {unhealthyLessThanOrEqualTo: 40%}, maxInFlight: 1}}
            rollout: {strategy: {rollingUpdate: {maxSurge: 2}, type: RollingUpdate}}
          - {name: md-1, class: worker}
      classRef: {name: standard, namespace: classes}
findings:
  - warning retired-field spec.topology.rolloutAfter
  - warning default-changed spec.topology.workers.machineDeployments[0].strategy.type
---
name: references that v1beta2 cannot hold
input:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: Cluster
  metadata: {name: prod, namespace: fleet}
  spec:
    controlPlaneEndpoint: {host: a, port: 70000}
    controlPlaneRef: {kind: KubeadmControlPlane}
    infrastructureRef: {apiVersion: v1, kind: AWS Cluster, name: Prod, namespace: other}
findings:
  - error manual-step spec.controlPlaneEndpoint.port
  - error manual-step spec.controlPlaneRef.apiVersion
  - error manual-step spec.controlPlaneRef.name
  - error manual-step spec.infrastructureRef.apiVersion
  - error manual-step spec.infrastructureRef.kind
  - error manual-step spec.infrastructureRef.name
  - error manual-step spec.infrastructureRef.namespace
---
name: a topology that v1beta2 cannot hold
input:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: Cluster
  metadata: {name: prod}
  spec:
    topology:
      class: standard
      version: v1.33.0
      variables: [{name: region, value: a, definitionFrom: inline}]
      controlPlane: {readinessGates: [], nodeDrainTimeout: 500ms}
      workers:
        machineDeployments: [{name: md-0, class: worker, minReadySeconds: -1}]
findings:
  - error manual-step spec.topology.variables[0].definitionFrom
  - error manual-step spec.topology.controlPlane.readinessGates
  - error manual-step spec.topology.controlPlane.nodeDrainTimeout
  - error manual-step spec.topology.workers.machineDeployments[0].minReadySeconds

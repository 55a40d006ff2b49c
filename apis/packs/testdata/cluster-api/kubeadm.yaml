name: a KubeadmConfig
input:
  apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
  kind: KubeadmConfig
  metadata: {name: a}
  spec:
    useExperimentalRetryJoin: false
    files: []
    diskSetup:
      partitions: [{device: /dev/sdb, layout: true, diskLayout: [{percentage: 100}]}]
    clusterConfiguration:
      kind: ClusterConfiguration
      networking: {}
      apiServer: {timeoutForControlPlane: 20m, extraArgs: {v: "2", audit-log-path: ""}}
      scheduler: {extraArgs: {}}
      dns: {}
    initConfiguration:
      localAPIEndpoint: {bindPort: 0}
      bootstrapTokens: [{token: abcdef.0123456789abcdef, ttl: 24h, groups: []}]
      nodeRegistration: {taints: [], ignorePreflightErrors: []}
    joinConfiguration:
      controlPlane: {localAPIEndpoint: {}}
      discovery: {timeout: 5m, bootstrapToken: {}}
      nodeRegistration: {kubeletExtraArgs: {cloud-provider: external}}
  status: {ready: true}
output:
  apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
  kind: KubeadmConfig
  metadata: {name: a}
  spec:
    diskSetup: {partitions: [{device: /dev/sdb, diskLayout: [{percentage: 100}]}]}
    clusterConfiguration: {apiServer: {extraArgs: [{name: audit-log-path, value: ""}, {name: v, value: "2"}]}}
    initConfiguration:
      bootstrapTokens: [{token: abcdef.0123456789abcdef, ttlSeconds: 86400}]
      nodeRegistration: {taints: []}
      timeouts: {controlPlaneComponentHealthCheckSeconds: 1200}
    joinConfiguration:
      controlPlane: {}
      timeouts: {tlsBootstrapSeconds: 300, controlPlaneComponentHealthCheckSeconds: 1200}
      nodeRegistration: {kubeletExtraArgs: [{name: cloud-provider, value: external}]}
  status: {initialization: {dataSecretCreated: true}}
findings:
  - warning retired-field spec.diskSetup.partitions[0].layout
  - warning retired-field spec.clusterConfiguration.kind
---
name: a KubeadmConfig that sets nothing
input:
  apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
  kind: KubeadmConfig
  metadata: {name: a}
  spec: {joinConfiguration: {nodeRegistration: {}}}
output:
  apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
  kind: KubeadmConfig
  metadata: {name: a}
---
name: settings that only the Cluster and the Machine have now
input:
  apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
  kind: KubeadmConfig
  metadata: {name: a}
  spec:
    useExperimentalRetryJoin: true
    clusterConfiguration: {clusterName: prod, kubernetesVersion: v1.33.0, networking: {podSubnet: 10.0.0.0/16}}
findings:
  - error manual-step spec.useExperimentalRetryJoin
  - error manual-step spec.clusterConfiguration.clusterName
  - error manual-step spec.clusterConfiguration.kubernetesVersion
  - error manual-step spec.clusterConfiguration.networking
---
name: the same settings with an answer
answers: [cluster-api/kubeadm-settings=drop]
input:
  apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
  kind: KubeadmConfig
  metadata: {name: a}
  spec:
    useExperimentalRetryJoin: true
    clusterConfiguration: {clusterName: prod, kubernetesVersion: v1.33.0, networking: {podSubnet: 10.0.0.0/16}, imageRepository: example.org}
output:
  apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
  kind: KubeadmConfig
  metadata: {name: a}
  spec: {clusterConfiguration: {imageRepository: example.org}}
findings:
  - warning retired-field spec.useExperimentalRetryJoin
  - warning retired-field spec.clusterConfiguration.clusterName
  - warning retired-field spec.clusterConfiguration.kubernetesVersion
  - warning retired-field spec.clusterConfiguration.networking
---
name: values that v1beta2 rejects
input:
  apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
  kind: KubeadmConfig
  metadata: {name: a}
  spec:
    mounts: [[]]
    clusterConfiguration:
      apiServer: {extraArgs: {"": a}}
      etcd: {external: {endpoints: [], caFile: a, certFile: b, keyFile: c}}
    initConfiguration: {bootstrapTokens: [{token: ""}]}
    joinConfiguration: {discovery: {file: {kubeConfigPath: /a, kubeConfig: {user: {}}}}}
findings:
  - error manual-step spec.mounts[0]
  - error manual-step spec.clusterConfiguration.apiServer.extraArgs
  - error manual-step spec.clusterConfiguration.etcd.external.endpoints
  - error manual-step spec.initConfiguration.bootstrapTokens[0].token
  - error manual-step spec.joinConfiguration.discovery.file.kubeConfig.user
---
name: a template with a list that is there to be patched
input:
  apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
  kind: KubeadmConfigTemplate
  metadata: {name: a}
  spec: {template: {spec: {format: cloud-config, files: []}}}
findings:
  - error manual-step spec.template.spec.files
---
name: a template that sets nothing
input:
  apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
  kind: KubeadmConfigTemplate
  metadata: {name: a}
  spec: {template: {spec: {joinConfiguration: {nodeRegistration: {}}}}}
findings:
  - error manual-step spec.template.spec
---
name: a template with no spec
input:
  apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
  kind: KubeadmConfigTemplate
  metadata: {name: a}
  spec: {template: {}}
findings:
  - error manual-step spec.template.spec
---
name: a template that sets nothing, with the patches checked
answers: [cluster-api/patches=checked]
input:
  apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
  kind: KubeadmConfigTemplate
  metadata: {name: a}
  spec: {template: {spec: {files: []}}}
output:
  apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
  kind: KubeadmConfigTemplate
  metadata: {name: a}
---
name: a KubeadmControlPlane
input:
  apiVersion: controlplane.cluster.x-k8s.io/v1beta1
  kind: KubeadmControlPlane
  metadata: {name: a, labels: {cluster.x-k8s.io/cluster-name: prod}}
  spec:
    version: v1.33.0
    kubeadmConfigSpec: {clusterConfiguration: {clusterName: prod, kubernetesVersion: v1.33.0}}
    machineTemplate:
      infrastructureRef: {apiVersion: example.org/v1, kind: MachineTemplate, name: a}
      nodeDrainTimeout: 5m
      readinessGates: [{conditionType: Custom}]
      taints: [{key: a, effect: NoSchedule, propagation: Always}]
    remediationStrategy: {maxRetry: 3, retryPeriod: 2m, minHealthyPeriod: 1h}
    rolloutAfter: "2025-01-01T00:00:00Z"
    rolloutBefore: {certificatesExpiryDays: 21}
    rolloutStrategy: {rollingUpdate: {maxSurge: 0}}
  status:
    initialized: true
    ready: true
    unavailableReplicas: 1
    updatedReplicas: 2
    lastRemediation: {machine: a, retryCount: 1, timestamp: "2025-01-01T00:00:00Z"}
output:
  apiVersion: controlplane.cluster.x-k8s.io/v1beta2
  kind: KubeadmControlPlane
  metadata: {name: a, labels: {cluster.x-k8s.io/cluster-name: prod}}
  spec:
    version: v1.33.0
    machineTemplate:
      spec:
        infrastructureRef: {kind: MachineTemplate, name: a, apiGroup: example.org}
        readinessGates: [{conditionType: Custom}]
        deletion: {nodeDrainTimeoutSeconds: 300}
        taints: [{key: a, effect: NoSchedule, propagation: Always}]
    remediation: {maxRetry: 3, retryPeriodSeconds: 120, minHealthyPeriodSeconds: 3600}
    rollout:
      strategy: {rollingUpdate: {maxSurge: 0}, type: RollingUpdate}
      before: {certificatesExpiryDays: 21}
      after: "2025-01-01T00:00:00Z"
  status:
    lastRemediation: {machine: a, retryCount: 1, time: "2025-01-01T00:00:00Z"}
    initialization: {controlPlaneInitialized: true}
    deprecated: {v1beta1: {unavailableReplicas: 1, updatedReplicas: 2}}
findings:
  - warning retired-field spec.kubeadmConfigSpec.clusterConfiguration.clusterName
  - warning retired-field spec.kubeadmConfigSpec.clusterConfiguration.kubernetesVersion
  - warning default-changed spec.rolloutStrategy.type
  - warning retired-field status.ready
---
name: a KubeadmControlPlane that renews its certificates too late
input:
  apiVersion: controlplane.cluster.x-k8s.io/v1beta1
  kind: KubeadmControlPlane
  metadata: {name: a}
  spec:
    version: v1.33.0
    kubeadmConfigSpec: {}
    machineTemplate: {infrastructureRef: {apiVersion: example.org/v1, kind: MachineTemplate, name: a}, readinessGates: []}
    rolloutBefore: {certificatesExpiryDays: 3}
findings:
  - error manual-step spec.rolloutBefore.certificatesExpiryDays
---
name: a KubeadmControlPlaneTemplate
input:
  apiVersion: controlplane.cluster.x-k8s.io/v1beta1
  kind: KubeadmControlPlaneTemplate
  metadata: {name: a}
  spec:
    template:
      spec:
        kubeadmConfigSpec: {preKubeadmCommands: [swapoff -a]}
        machineTemplate: {metadata: {}}
        remediationStrategy: {}
        rolloutBefore: {certificatesExpiryDays: 0}
output:
  apiVersion: controlplane.cluster.x-k8s.io/v1beta2
  kind: KubeadmControlPlaneTemplate
  metadata: {name: a}
  spec:
    template:
      spec:
        kubeadmConfigSpec: {preKubeadmCommands: [swapoff -a]}
        rollout: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}}
findings:
  - warning default-changed spec.template.spec.rolloutStrategy

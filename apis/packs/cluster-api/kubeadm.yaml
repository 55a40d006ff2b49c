format: 3
pack: cluster-api
takesPlaceholders: true
fragments:
  flags:
    - manual: .
      when: size(self) > 100 || self.exists(name, size(name) == 0 || size(name) > 256 || type(self[name]) == string && size(self[name]) > 1024)
      message: v1beta2 allows 100 flags, with names of 1 to 256 characters and values of up to 1024
      hint: move long settings to a configuration file
    - {mapToList: ., key: name, value: value}

  component:
    - {dropEmpty: [extraArgs, extraEnvs]}
    - {use: flags, in: extraArgs}

  apiEndpoint:
    - {use: port, in: localAPIEndpoint.bindPort}
    - {dropEmpty: localAPIEndpoint.bindPort, is: [0]}
    - {dropEmpty: localAPIEndpoint}

  kubeadmConfigSpec:
    - in: [clusterConfiguration, initConfiguration, joinConfiguration]
      rules:
        - {drop: [apiVersion, kind], reason: Cluster API chooses them for the version of Kubernetes}
    - {dropEmpty: clusterConfiguration.networking}
    - {dropEmpty: useExperimentalRetryJoin, is: [false]}
    - question: kubeadm-settings
      answers:
        drop:
          - drop: [clusterConfiguration.networking, clusterConfiguration.clusterName, clusterConfiguration.kubernetesVersion, useExperimentalRetryJoin]
            reason: 1.11 and later ignore it
      unanswered:
        - manual: clusterConfiguration.networking
          message: v1beta2 takes the networks from the Cluster
          hint: set pods, services and serviceDomain in the Cluster's spec.clusterNetwork, and remove this field
        - manual: clusterConfiguration.clusterName
          message: v1beta2 always gives kubeadm the name of the Cluster
          hint: check that the names are the same, and remove this field
        - manual: clusterConfiguration.kubernetesVersion
          message: v1beta2 always gives kubeadm the version of the Machine
          hint: check that the versions are the same, and remove this field
        - manual: useExperimentalRetryJoin
          message: 1.11 and later do not retry a join this way
          hint: remove it
    - {use: seconds, in: [clusterConfiguration.apiServer.timeoutForControlPlane, joinConfiguration.discovery.timeout]}
    - {move: clusterConfiguration.apiServer.timeoutForControlPlane, to: initConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds}
    - {move: joinConfiguration.discovery.timeout, to: joinConfiguration.timeouts.tlsBootstrapSeconds}
    # v1beta2 requires the timeout to be the same for init and join.
    - set: .
      when: item.?initConfiguration.?timeouts.?controlPlaneComponentHealthCheckSeconds.hasValue()
      expression: '{"joinConfiguration": {"timeouts": {"controlPlaneComponentHealthCheckSeconds": item.initConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds}}}'
    - in: clusterConfiguration
      rules:
        - {use: component, in: [apiServer, controllerManager, scheduler, etcd.local]}
        - {manual: etcd.external.endpoints, is: [[]], message: v1beta2 requires an endpoint, hint: add one or remove etcd.external}
        - dropEmpty: [
            apiServer.certSANs, apiServer.extraVolumes, apiServer, controllerManager.extraVolumes, controllerManager,
            scheduler.extraVolumes, scheduler, etcd.local.serverCertSANs, etcd.local.peerCertSANs, etcd.local, etcd, dns]
    # An empty list of taints stays: it means no taints, where an absent one means kubeadm's default.
    - in: [initConfiguration, joinConfiguration]
      rules:
        - {dropEmpty: [nodeRegistration.kubeletExtraArgs, nodeRegistration.ignorePreflightErrors, nodeRegistration, patches, skipPhases]}
        - {use: flags, in: nodeRegistration.kubeletExtraArgs}
    - {use: apiEndpoint, in: [initConfiguration, joinConfiguration.controlPlane]}
    - in: initConfiguration.bootstrapTokens[*]
      rules:
        - manual: token
          when: '!self.contains("${") && !self.matches("^[a-z0-9]{6}[.][a-z0-9]{16}$")'
          message: it is not a bootstrap token
          hint: a token has 6 characters, a dot and 16 characters
        - {use: seconds, in: ttl}
        - {move: ttl, to: ttlSeconds}
        - {dropEmpty: [groups, usages]}
    - in: joinConfiguration.discovery
      rules:
        - {dropEmpty: [bootstrapToken.caCertHashes, bootstrapToken, file.kubeConfig.cluster, file.kubeConfig.user.exec.args, file.kubeConfig.user.exec.env]}
        - {manual: file.kubeConfig.user, is: [{}], message: v1beta2 requires exec or authProvider, hint: add one or remove kubeConfig}
    - in: diskSetup.partitions[*]
      rules:
        - {drop: layout, when: has(item.diskLayout), reason: "diskLayout takes precedence, and v1beta2 allows only one of the two"}
    - {manual: "mounts[*]", when: size(self) == 0 || size(self) > 100, message: v1beta2 allows 1 to 100 fields in a mount, hint: correct or remove it}
    - dropEmpty: [
        initConfiguration.bootstrapTokens, joinConfiguration.discovery, clusterConfiguration, initConfiguration, joinConfiguration,
        ignition.containerLinuxConfig, ignition, diskSetup, ntp, mounts, files, users, bootCommands, preKubeadmCommands, postKubeadmCommands]

  # A kubeadm configuration that a ClusterClass may patch. The patches that the pack takes to be right for every
  # template add to these lists or to the configuration itself, so none of them may go unnoticed for being empty.
  patchedConfigSpec:
    - question: patches
      answers: {}
      unanswered:
        - manual: [files, users, bootCommands, preKubeadmCommands, postKubeadmCommands]
          is: [[]]
          message: v1beta2 allows no empty list, so a ClusterClass patch that adds an item to it would fail
          hint: remove it, and let any such patch add the whole list
    - {use: kubeadmConfigSpec}
    - question: patches
      answers: {}
      unanswered:
        - manual: .
          is: [{}]
          message: it sets nothing and v1beta2 allows no empty object, so a ClusterClass patch that adds to it would fail
          hint: "give it a field, such as the default, format: cloud-config"

  # What the specs of a KubeadmControlPlane and of its template share.
  controlPlaneSpec:
    - {dropEmpty: kubeadmConfigSpec}
    - {use: objectMeta, in: machineTemplate}
    - {use: nodeTimeouts, in: machineTemplate}
    - {move: machineTemplate.deletion, to: machineTemplate.spec.deletion}
    - {move: machineTemplate.taints, to: machineTemplate.spec.taints}
    - {use: machineNaming}
    - {use: seconds, in: [remediationStrategy.retryPeriod, remediationStrategy.minHealthyPeriod]}
    - {move: remediationStrategy.retryPeriod, to: remediationStrategy.retryPeriodSeconds}
    - {move: remediationStrategy.minHealthyPeriod, to: remediationStrategy.minHealthyPeriodSeconds}
    - {dropEmpty: rolloutBefore.certificatesExpiryDays, is: [0]}
    - {dropEmpty: [remediationStrategy, rolloutBefore, rolloutStrategy.rollingUpdate]}
    - {move: remediationStrategy, to: remediation}
    - {manual: rolloutBefore.certificatesExpiryDays, when: type(self) == int && self < 7, message: v1beta2 requires at least 7 days, hint: raise or remove it}
    - {default: rolloutStrategy, value: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}, reason: that was the default}
    - {default: rolloutStrategy.type, value: RollingUpdate, reason: "v1beta2 requires it, and there is no other type"}
    - {move: rolloutStrategy, to: rollout.strategy}
    - {move: rolloutBefore, to: rollout.before}
    - {move: rolloutAfter, to: rollout.after}
---
format: 3
pack: cluster-api
group: bootstrap.cluster.x-k8s.io
kind: KubeadmConfig
hub: v1beta2
takesPlaceholders: true
versions:
  v1beta1:
    - {use: kubeadmConfigSpec, in: spec}
    - {dropEmpty: spec}
    - {move: status.ready, to: status.initialization.dataSecretCreated}
    - {use: failure, in: status}
    - {use: status}
---
format: 3
pack: cluster-api
group: bootstrap.cluster.x-k8s.io
kind: KubeadmConfigTemplate
hub: v1beta2
takesPlaceholders: true
versions:
  v1beta1:
    - {use: objectMeta, in: spec.template}
    - {use: patchedConfigSpec, in: spec.template.spec}
    - question: patches
      answers: {}
      unanswered:
        - require: [spec, spec.template.spec]
          message: v1beta1 showed an empty one and v1beta2 does not, so a ClusterClass patch that adds to it would fail
          hint: "give spec.template.spec a field, such as the default, format: cloud-config"
    - {dropEmpty: [spec.template.spec, spec.template, spec]}
---
format: 3
pack: cluster-api
group: controlplane.cluster.x-k8s.io
kind: KubeadmControlPlane
hub: v1beta2
takesPlaceholders: true
versions:
  v1beta1:
    - {use: requiredSpec}
    - in: spec
      rules:
        - drop: kubeadmConfigSpec.clusterConfiguration.kubernetesVersion
          when: self == item.?version.orValue("")
          reason: spec.version says the same
        - drop: kubeadmConfigSpec.clusterConfiguration.clusterName
          when: self == object.?metadata.?labels[?"cluster.x-k8s.io/cluster-name"].orValue("")
          reason: it is the name of the Cluster
        - {use: kubeadmConfigSpec, in: kubeadmConfigSpec}
        - {use: contractRef, in: machineTemplate.infrastructureRef}
        - {dropEmpty: machineTemplate.readinessGates}
        - {move: machineTemplate.infrastructureRef, to: machineTemplate.spec.infrastructureRef}
        - {move: machineTemplate.readinessGates, to: machineTemplate.spec.readinessGates}
        - {use: controlPlaneSpec}
    - in: status
      rules:
        - {move: initialized, to: initialization.controlPlaneInitialized}
        - {drop: ready, reason: v1beta2 reports it as the condition Available}
        - {move: lastRemediation.timestamp, to: lastRemediation.time}
        - {move: unavailableReplicas, to: deprecated.v1beta1.unavailableReplicas}
        - {move: updatedReplicas, to: deprecated.v1beta1.updatedReplicas}
        - {use: replicas}
        - {use: failure}
    - {use: status}
---
format: 3
pack: cluster-api
group: controlplane.cluster.x-k8s.io
kind: KubeadmControlPlaneTemplate
hub: v1beta2
takesPlaceholders: true
versions:
  v1beta1:
    - {use: objectMeta, in: spec.template}
    - in: spec.template.spec
      rules:
        - {use: patchedConfigSpec, in: kubeadmConfigSpec}
        - {use: controlPlaneSpec}
        - {dropEmpty: machineTemplate}

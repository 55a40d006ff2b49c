format: 3
pack: cluster-api
group: addons.cluster.x-k8s.io
lifecycles:
  ClusterResourceSet:
    v1alpha3: {removed: "1.5"}
    v1alpha4: {introduced: "0.4", stored: "0.4", deprecated: "1.5", removed: "1.6"}
    v1beta1: {introduced: "1.0", stored: "1.0", deprecated: "1.11"}
    v1beta2: {introduced: "1.11", stored: "1.11"}
  ClusterResourceSetBinding:
    v1alpha3: {removed: "1.5"}
    v1alpha4: {introduced: "0.4", stored: "0.4", deprecated: "1.5", removed: "1.6"}
    v1beta1: {introduced: "1.0", stored: "1.0", deprecated: "1.11"}
    v1beta2: {introduced: "1.11", stored: "1.11"}
---
format: 3
pack: cluster-api
group: bootstrap.cluster.x-k8s.io
lifecycles:
  KubeadmConfig:
    v1alpha2: {removed: "0.4"}
    v1alpha3: {stored: "0.3", removed: "1.5"}
    v1alpha4: {introduced: "0.4", stored: "0.4", deprecated: "1.5", removed: "1.6"}
    v1beta1: {introduced: "1.0", stored: "1.0", deprecated: "1.11"}
    v1beta2: {introduced: "1.11", stored: "1.11"}
  KubeadmConfigTemplate:
    v1alpha2: {removed: "0.4"}
    v1alpha3: {stored: "0.3", removed: "1.5"}
    v1alpha4: {introduced: "0.4", stored: "0.4", deprecated: "1.5", removed: "1.6"}
    v1beta1: {introduced: "1.0", stored: "1.0", deprecated: "1.11"}
    v1beta2: {introduced: "1.11", stored: "1.11"}
---
format: 3
pack: cluster-api
group: cluster.x-k8s.io
lifecycles:
  Cluster:
    v1alpha2: {removed: "0.4"}
    v1alpha3: {stored: "0.3", removed: "1.5"}
    v1alpha4: {introduced: "0.4", stored: "0.4", deprecated: "1.5", removed: "1.6"}
    v1beta1: {introduced: "1.0", stored: "1.0", deprecated: "1.11"}
    v1beta2: {introduced: "1.11", stored: "1.11"}
  ClusterClass:
    v1alpha4: {introduced: "1.0", deprecated: "1.5", removed: "1.6"}
    v1beta1: {introduced: "1.0", stored: "1.0", deprecated: "1.11"}
    v1beta2: {introduced: "1.11", stored: "1.11"}
  Machine:
    v1alpha2: {removed: "0.4"}
    v1alpha3: {stored: "0.3", removed: "1.5"}
    v1alpha4: {introduced: "0.4", stored: "0.4", deprecated: "1.5", removed: "1.6"}
    v1beta1: {introduced: "1.0", stored: "1.0", deprecated: "1.11"}
    v1beta2: {introduced: "1.11", stored: "1.11"}
  MachineDeployment:
    v1alpha2: {removed: "0.4"}
    v1alpha3: {stored: "0.3", removed: "1.5"}
    v1alpha4: {introduced: "0.4", stored: "0.4", deprecated: "1.5", removed: "1.6"}
    v1beta1: {introduced: "1.0", stored: "1.0", deprecated: "1.11"}
    v1beta2: {introduced: "1.11", stored: "1.11"}
  MachineDrainRule:
    v1beta1: {introduced: "1.9", stored: "1.9", deprecated: "1.11"}
    v1beta2: {introduced: "1.11", stored: "1.11"}
  MachineHealthCheck:
    v1alpha3: {stored: "0.3", removed: "1.5"}
    v1alpha4: {introduced: "0.4", stored: "0.4", deprecated: "1.5", removed: "1.6"}
    v1beta1: {introduced: "1.0", stored: "1.0", deprecated: "1.11"}
    v1beta2: {introduced: "1.11", stored: "1.11"}
  MachinePool:
    v1alpha3: {introduced: "0.4", removed: "1.5"}
    v1alpha4: {introduced: "0.4", stored: "0.4", deprecated: "1.5", removed: "1.6"}
    v1beta1: {introduced: "1.0", stored: "1.0", deprecated: "1.11"}
    v1beta2: {introduced: "1.11", stored: "1.11"}
  MachineSet:
    v1alpha2: {removed: "0.4"}
    v1alpha3: {stored: "0.3", removed: "1.5"}
    v1alpha4: {introduced: "0.4", stored: "0.4", deprecated: "1.5", removed: "1.6"}
    v1beta1: {introduced: "1.0", stored: "1.0", deprecated: "1.11"}
    v1beta2: {introduced: "1.11", stored: "1.11"}
---
format: 3
pack: cluster-api
group: controlplane.cluster.x-k8s.io
lifecycles:
  KubeadmControlPlane:
    v1alpha3: {stored: "0.3", removed: "1.5"}
    v1alpha4: {introduced: "0.4", stored: "0.4", deprecated: "1.5", removed: "1.6"}
    v1beta1: {introduced: "1.0", stored: "1.0", deprecated: "1.11"}
    v1beta2: {introduced: "1.11", stored: "1.11"}
  KubeadmControlPlaneTemplate:
    v1alpha4: {introduced: "1.0", deprecated: "1.5", removed: "1.6"}
    v1beta1: {introduced: "1.0", stored: "1.0", deprecated: "1.11"}
    v1beta2: {introduced: "1.11", stored: "1.11"}
---
format: 3
pack: cluster-api
group: exp.cluster.x-k8s.io
lifecycles:
  MachinePool:
    v1alpha3: {stored: "0.3", removed: "0.4"}
---
format: 3
pack: cluster-api
group: ipam.cluster.x-k8s.io
lifecycles:
  IPAddress:
    v1alpha1: {introduced: "1.2", stored: "1.2"}
    v1beta1: {introduced: "1.6", stored: "1.6", deprecated: "1.11"}
    v1beta2: {introduced: "1.11", stored: "1.11"}
  IPAddressClaim:
    v1alpha1: {introduced: "1.2", stored: "1.2"}
    v1beta1: {introduced: "1.6", stored: "1.6", deprecated: "1.11"}
    v1beta2: {introduced: "1.11", stored: "1.11"}
---
format: 3
pack: cluster-api
group: runtime.cluster.x-k8s.io
lifecycles:
  ExtensionConfig:
    v1alpha1: {introduced: "1.2", stored: "1.2", deprecated: "1.11"}
    v1beta2: {introduced: "1.11", stored: "1.11"}

# A random string is neither a reference nor a duration. e2e/clusterapi generates those, and compares the results with Cluster API's.
corpusAnswers: [cluster-api/kubeadm-settings=drop, cluster-api/patches=checked]
---
kind: Machine
pinned:
  infrastructureRef: {apiVersion: example.org/v1, kind: Machine, name: a}
---
kind: MachineSet
pinned:
  template:
    spec: {clusterName: a, bootstrap: {}, infrastructureRef: {apiVersion: example.org/v1, kind: Machine, name: a}}
---
kind: MachineDeployment
pinned:
  template:
    spec: {clusterName: a, bootstrap: {}, infrastructureRef: {apiVersion: example.org/v1, kind: Machine, name: a}}
---
kind: MachinePool
pinned:
  template:
    spec: {clusterName: a, bootstrap: {}, infrastructureRef: {apiVersion: example.org/v1, kind: Machine, name: a}}
---
kind: KubeadmControlPlane
pinned:
  machineTemplate: {infrastructureRef: {apiVersion: example.org/v1, kind: Machine, name: a}}
---
kind: ClusterClass
pinned:
  infrastructure: {ref: {apiVersion: example.org/v1, kind: ClusterTemplate, name: a}}
  controlPlane: {ref: {apiVersion: example.org/v1, kind: ControlPlaneTemplate, name: a}}

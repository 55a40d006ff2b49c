name: a ClusterClass whose patches are right for every template
input:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: ClusterClass
  metadata: {name: standard}
  spec:
    infrastructure: {ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: DockerClusterTemplate, name: a}}
    infrastructureNamingStrategy: {template: "{{ .cluster.name }}"}
    controlPlane:
      ref: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, name: a}
      namingStrategy: {}
      readinessGates: []
      machineHealthCheck: {maxUnhealthy: 1}
    workers:
      machinePools: []
      machineDeployments:
        - class: worker
          namingStrategy: {template: "{{ .random }}"}
          template:
            metadata: {labels: {a: b}}
            bootstrap: {ref: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: K0sWorkerConfigTemplate, name: a}}
            infrastructure: {ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: DockerMachineTemplate, name: a}}
    variables:
      - {name: motd, required: false, metadata: {labels: {a: b}}, schema: {openAPIV3Schema: {type: object, required: [], default: {}}}}
    patches:
      - name: motd
        definitions:
          - selector: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, matchResources: {controlPlane: true}}
            jsonPatches:
              - {op: add, path: /spec/template/spec/kubeadmConfigSpec/files/-, valueFrom: {variable: motd}}
              - {op: add, path: /spec/template/spec/kubeadmConfigSpec/preKubeadmCommands, value: [swapoff -a]}
          - selector: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: K0sWorkerConfigTemplate, matchResources: {machineDeploymentClass: {names: [worker]}}}
            jsonPatches: [{op: add, path: /spec/template/spec/extraArgs/v, value: "2"}]
      - {name: validate, external: {validateExtension: validate.example}}
output:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: ClusterClass
  metadata: {name: standard}
  spec:
    infrastructure:
      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: DockerClusterTemplate, name: a}
      naming: {template: "{{ .cluster.name }}"}
    controlPlane:
      templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: a}
      healthCheck: {remediation: {triggerIf: {unhealthyLessThanOrEqualTo: 1}}}
    workers:
      machineDeployments:
        - class: worker
          naming: {template: "{{ .random }}"}
          infrastructure:
            templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: DockerMachineTemplate, name: a}
          bootstrap: {templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: K0sWorkerConfigTemplate, name: a}}
          metadata: {labels: {a: b}}
    variables:
      - name: motd
        required: false
        deprecatedV1Beta1Metadata: {labels: {a: b}}
        schema: {openAPIV3Schema: {type: object, default: {}}}
    patches:
      - name: motd
        definitions:
          - selector:
              apiVersion: controlplane.cluster.x-k8s.io/v1beta2
              kind: KubeadmControlPlaneTemplate
              matchResources: {controlPlane: true}
            jsonPatches:
              - {op: add, path: /spec/template/spec/kubeadmConfigSpec/files/-, valueFrom: {variable: motd}}
              - {op: add, path: /spec/template/spec/kubeadmConfigSpec/preKubeadmCommands, value: [swapoff -a]}
          - selector:
              apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
              kind: K0sWorkerConfigTemplate
              matchResources: {machineDeploymentClass: {names: [worker]}}
            jsonPatches: [{op: add, path: /spec/template/spec/extraArgs/v, value: "2"}]
      - {name: validate, external: {validateTopologyExtension: validate.example}}
findings:
  - warning old-reference
---
name: patches that depend on their template
input:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: ClusterClass
  metadata: {name: standard}
  spec:
    infrastructure: {ref: {apiVersion: example.org/v1, kind: ClusterTemplate, name: a}}
    controlPlane: {ref: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, name: a}}
    patches:
      - name: flags
        definitions:
          - selector: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, matchResources: {controlPlane: true}}
            jsonPatches:
              - {op: add, path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/v, value: "2"}
findings:
  - error manual-step spec.patches[0].definitions[0].jsonPatches[0].path
---
name: patches of flags, once they are checked
answers: [cluster-api/patches=checked]
input:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: ClusterClass
  metadata: {name: standard}
  spec:
    infrastructure: {ref: {apiVersion: example.org/v1, kind: ClusterTemplate, name: a}}
    infrastructureNamingStrategy: {}
    controlPlane: {ref: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, name: a}}
    patches:
      - name: flags
        definitions:
          - selector: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, matchResources: {controlPlane: true}}
            jsonPatches:
              - {op: add, path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/v, value: "2"}
              - {op: add, path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/scheduler/extraArgs, value: {v: "2"}}
              - {op: add, path: /spec/template/spec/kubeadmConfigSpec/joinConfiguration/nodeRegistration/kubeletExtraArgs/v, valueFrom: {variable: log.level}}
output:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: ClusterClass
  metadata: {name: standard}
  spec:
    infrastructure: {templateRef: {apiVersion: example.org/v1, kind: ClusterTemplate, name: a}}
    controlPlane:
      templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: a}
    patches:
      - name: flags
        definitions:
          - selector:
              apiVersion: controlplane.cluster.x-k8s.io/v1beta2
              kind: KubeadmControlPlaneTemplate
              matchResources: {controlPlane: true}
            jsonPatches:
              - op: add
                path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/-
                value: {name: v, value: "2"}
              - op: add
                path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/scheduler/extraArgs
                value: [{name: v, value: "2"}]
              - op: add
                path: /spec/template/spec/kubeadmConfigSpec/joinConfiguration/nodeRegistration/kubeletExtraArgs/-
                valueFrom: {template: "name: \"v\"\nvalue: {{ .log.level | toJson }}\n"}
---
name: patches that no answer converts
answers: [cluster-api/patches=checked]
input:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: ClusterClass
  metadata: {name: standard}
  spec:
    infrastructure: {ref: {apiVersion: example.org/v1, kind: ClusterTemplate, name: a}}
    controlPlane: {ref: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, name: a}}
    patches:
      - name: old
        definitions:
          - selector: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, matchResources: {controlPlane: true}}
            jsonPatches:
              - {op: add, path: /spec/template/spec/rolloutStrategy/rollingUpdate/maxSurge, value: 0}
              - {op: add, path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer, valueFrom: {variable: apiServer}}
              - {op: remove, path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/v}
              - {op: add, path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs, valueFrom: {template: "v: '2'"}}
      - {name: extension, external: {generateExtension: generate.example}}
findings:
  - error manual-step spec.controlPlane.ref.apiVersion
  - error manual-step spec.patches[0].definitions[0].jsonPatches[0].path
  - error manual-step spec.patches[0].definitions[0].jsonPatches[1].path
  - error manual-step spec.patches[0].definitions[0].jsonPatches[2].path
  - error manual-step spec.patches[0].definitions[0].jsonPatches[3].path
---
name: a ClusterClass that v1beta2 cannot hold
input:
  apiVersion: cluster.x-k8s.io/v1beta1
  kind: ClusterClass
  metadata: {name: standard}
  spec:
    controlPlane: {ref: {apiVersion: example.org/v1, kind: ControlPlaneTemplate, name: a}, machineHealthCheck: {}}
    variables: [{name: a, required: false, schema: {openAPIV3Schema: {}}}]
    patches:
      - name: empty
        definitions: [{selector: {apiVersion: example.org/v1, kind: "*", matchResources: {}}, jsonPatches: []}]
  status: {variables: [{name: a, definitions: []}]}
findings:
  - error manual-step spec.infrastructure
  - error manual-step spec.controlPlane.machineHealthCheck
  - error manual-step spec.variables[0].schema.openAPIV3Schema
  - error manual-step spec.patches[0].definitions[0].selector.kind
  - error manual-step spec.patches[0].definitions[0].selector.matchResources
  - error manual-step spec.patches[0].definitions[0].jsonPatches
  - error manual-step status.variables[0].definitions
---
name: a v1beta2 ClusterClass whose patches were left behind
input:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: ClusterClass
  metadata: {name: standard}
  spec:
    infrastructure: {templateRef: {apiVersion: example.org/v1, kind: ClusterTemplate, name: a}}
    controlPlane: {templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, name: a}}
    patches:
      - name: flags
        enabledIf: '{{ eq .builtin.cluster.network.ipFamily "IPv6" }}'
        definitions:
          - selector: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, matchResources: {controlPlane: true}}
            jsonPatches: [{op: add, path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/v, value: "2"}]
          - selector: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, matchResources: {machineDeploymentClass: {names: [a]}}}
            jsonPatches: [{op: add, path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/v, value: "2"}]
findings:
  - error unmet-precondition spec.patches[0].enabledIf
  - error unmet-precondition spec.patches[0].definitions[0].selector
  - error unmet-precondition spec.patches[0].definitions[1].jsonPatches

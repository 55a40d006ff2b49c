name: a ClusterResourceSet with no resources
input:
  apiVersion: addons.cluster.x-k8s.io/v1beta1
  kind: ClusterResourceSet
  metadata: {name: a}
  spec: {clusterSelector: {}, resources: []}
findings:
  - error manual-step spec.resources
---
name: a ClusterResourceSetBinding with no cluster
input:
  apiVersion: addons.cluster.x-k8s.io/v1beta1
  kind: ClusterResourceSetBinding
  metadata: {name: a}
  spec: {}
findings:
  - error manual-step spec.clusterName
---
name: an IPAddress that v1beta2 cannot hold
input:
  apiVersion: ipam.cluster.x-k8s.io/v1beta1
  kind: IPAddress
  metadata: {name: a}
  spec: {address: 192.0.2.1, prefix: 200, claimRef: {}, poolRef: {kind: InClusterIPPool, name: a}}
findings:
  - error manual-step spec.prefix
  - error manual-step spec.claimRef.name
  - error manual-step spec.poolRef.apiGroup
---
name: a v1alpha1 IPAddressClaim
input:
  apiVersion: ipam.cluster.x-k8s.io/v1alpha1
  kind: IPAddressClaim
  metadata: {name: a, labels: {cluster.x-k8s.io/cluster-name: prod}}
  spec: {poolRef: {apiGroup: ipam.cluster.x-k8s.io, kind: InClusterIPPool, name: a}}
  status: {conditions: [{type: Ready, status: "True"}]}
output:
  apiVersion: ipam.cluster.x-k8s.io/v1beta2
  kind: IPAddressClaim
  metadata: {name: a, labels: {cluster.x-k8s.io/cluster-name: prod}}
  spec: {poolRef: {apiGroup: ipam.cluster.x-k8s.io, kind: InClusterIPPool, name: a}, clusterName: prod}
  status: {deprecated: {v1beta1: {conditions: [{type: Ready, status: "True"}]}}}
findings:
  - warning default-changed spec.clusterName
---
name: an IPAddressClaim with no address yet
input:
  apiVersion: ipam.cluster.x-k8s.io/v1alpha1
  kind: IPAddressClaim
  metadata: {name: a}
  spec: {poolRef: {apiGroup: ipam.cluster.x-k8s.io, kind: InClusterIPPool, name: a}}
  status: {addressRef: {name: ""}}
output:
  apiVersion: ipam.cluster.x-k8s.io/v1beta2
  kind: IPAddressClaim
  metadata: {name: a}
  spec: {poolRef: {apiGroup: ipam.cluster.x-k8s.io, kind: InClusterIPPool, name: a}}
---
name: an ExtensionConfig with no server
input:
  apiVersion: runtime.cluster.x-k8s.io/v1alpha1
  kind: ExtensionConfig
  metadata: {name: a}
  spec: {clientConfig: {}}
  status: {handlers: [{name: a, timeoutSeconds: 0}]}
findings:
  - error manual-step spec.clientConfig
---
name: an IPAddressClaim whose address has no name
input:
  apiVersion: ipam.cluster.x-k8s.io/v1beta1
  kind: IPAddressClaim
  metadata: {name: a}
  spec: {poolRef: {apiGroup: ipam.cluster.x-k8s.io, kind: InClusterIPPool, name: a}}
  status: {addressRef: {address: 192.0.2.1}}
findings:
  - error manual-step status.addressRef.name

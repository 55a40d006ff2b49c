name: a cluster config
input:
  apiVersion: cilium.io/v2alpha1
  kind: CiliumBGPClusterConfig
  metadata: {name: a}
  spec:
    bgpInstances:
      - name: a
        peers: [{name: router, peerConfigRef: {group: cilium.io, kind: CiliumBGPPeerConfig, name: a}}]
output:
  apiVersion: cilium.io/v2
  kind: CiliumBGPClusterConfig
  metadata: {name: a}
  spec: {bgpInstances: [{name: a, peers: [{name: router, peerConfigRef: {name: a}}]}]}
---
name: a reference to another kind
input:
  apiVersion: cilium.io/v2alpha1
  kind: CiliumBGPClusterConfig
  metadata: {name: a}
  spec:
    bgpInstances:
      - name: a
        peers: [{name: router, peerConfigRef: {kind: Other, name: a}}]
findings:
  - error manual-step spec.bgpInstances[0].peers[0].peerConfigRef.kind
---
name: a fixed local port
input:
  apiVersion: cilium.io/v2alpha1
  kind: CiliumBGPPeerConfig
  metadata: {name: a}
  spec: {transport: {localPort: 179}}
findings:
  - error manual-step spec.transport.localPort
---
name: service options on another type
input:
  apiVersion: cilium.io/v2alpha1
  kind: CiliumBGPAdvertisement
  metadata: {name: a}
  spec:
    advertisements:
      - {advertisementType: PodCIDR, service: {addresses: [ClusterIP]}}
      - {advertisementType: Service, service: {addresses: [LoadBalancerIP]}}
output:
  apiVersion: cilium.io/v2
  kind: CiliumBGPAdvertisement
  metadata: {name: a}
  spec: {advertisements: [{advertisementType: PodCIDR}, {advertisementType: Service, service: {addresses: [LoadBalancerIP]}}]}
findings:
  - warning retired-field spec.advertisements[0].service
---
name: a pool from before 1.16
input:
  apiVersion: cilium.io/v2alpha1
  kind: CiliumLoadBalancerIPPool
  metadata: {name: a}
  spec: {cidrs: [{cidr: 192.0.2.0/24}]}
output:
  apiVersion: cilium.io/v2
  kind: CiliumLoadBalancerIPPool
  metadata: {name: a}
  spec: {blocks: [{cidr: 192.0.2.0/24}], allowFirstLastIPs: "No"}
findings:
  - warning default-changed spec.allowFirstLastIPs
---
name: a pool with blocks
input:
  apiVersion: cilium.io/v2alpha1
  kind: CiliumLoadBalancerIPPool
  metadata: {name: a}
  spec: {blocks: [{cidr: 192.0.2.0/24}]}
output:
  apiVersion: cilium.io/v2
  kind: CiliumLoadBalancerIPPool
  metadata: {name: a}
  spec: {blocks: [{cidr: 192.0.2.0/24}]}
---
name: a peering policy
input:
  apiVersion: cilium.io/v2alpha1
  kind: CiliumBGPPeeringPolicy
  metadata: {name: a}
findings:
  - error manual-step apiVersion
---
name: a peering policy, for the last release that has it
for: "1.18"
input:
  apiVersion: cilium.io/v2alpha1
  kind: CiliumBGPPeeringPolicy
  metadata: {name: a}
output:
  apiVersion: cilium.io/v2alpha1
  kind: CiliumBGPPeeringPolicy
  metadata: {name: a}

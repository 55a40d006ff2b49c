format: 3
pack: cilium
group: cilium.io
kinds: [CiliumBGPClusterConfig, CiliumBGPNodeConfig]
hub: v2
versions:
  v2alpha1:
    - in: spec.bgpInstances[*].peers[*].peerConfigRef
      rules:
        - {drop: group, is: [cilium.io], quiet: true, reason: v2 refers only to this group}
        - {drop: kind, is: [CiliumBGPPeerConfig], quiet: true, reason: v2 refers only to this kind}
        - {manual: [group, kind], message: v2 can refer only to a CiliumBGPPeerConfig, hint: name one and remove this field}
---
format: 3
pack: cilium
group: cilium.io
kind: CiliumBGPPeerConfig
hub: v2
versions:
  v2alpha1:
    - manual: spec.transport.localPort
      message: v2 always connects from an ephemeral port
      hint: make sure that the peer and any firewall accept that, and remove it
---
format: 3
pack: cilium
group: cilium.io
kind: CiliumBGPAdvertisement
hub: v2
versions:
  v2alpha1:
    - drop: spec.advertisements[*].service
      when: item.?advertisementType.orValue("Service") != "Service"
      reason: it applies only to the type Service, and v2 rejects it with any other
---
format: 3
pack: cilium
group: cilium.io
kind: CiliumLoadBalancerIPPool
hub: v2
versions:
  v2alpha1:
    # Only 1.15 and earlier read cidrs, so such a pool was written for their default.
    - default: spec.allowFirstLastIPs
      value: "No"
      when: has(item.spec.cidrs)
      reason: the releases that read cidrs reserved the first and last address of each block
    - cel: spec
      when: has(item.spec.cidrs)
      toHub: 'self.without(["cidrs"]).with({"blocks": self.?blocks.orValue([]) + self.cidrs})'
---
format: 3
pack: cilium
group: cilium.io
kinds: [CiliumBGPNodeConfigOverride, CiliumCIDRGroup, CiliumNodeConfig]
hub: v2
versions:
  v2alpha1: []
---
format: 3
pack: cilium
group: cilium.io
kind: CiliumBGPPeeringPolicy
removal:
  message: CiliumBGPClusterConfig, CiliumBGPPeerConfig and CiliumBGPAdvertisement replace CiliumBGPPeeringPolicy
  hint: >-
    before you upgrade to 1.19, put nodeSelector, virtualRouters (as bgpInstances) and neighbors (as peers, each address without its mask)
    in a cluster config; timers, multihop, graceful restart and families in a peer config; and exportPodCIDR and serviceSelector
    in an advertisement whose labels the peer config's families select

# Written by hand, not generated from tags. docs/packs/cilium.md lists the sources.
format: 3
pack: cilium
group: cilium.io
lifecycles:
  CiliumBGPAdvertisement:
    v2alpha1: {introduced: "1.16", deprecated: "1.18"}
    v2: {introduced: "1.18", stored: "1.18"}
  CiliumBGPClusterConfig:
    v2alpha1: {introduced: "1.16", deprecated: "1.18"}
    v2: {introduced: "1.18", stored: "1.18"}
  CiliumBGPNodeConfig:
    v2alpha1: {introduced: "1.16", deprecated: "1.18"}
    v2: {introduced: "1.18", stored: "1.18"}
  CiliumBGPNodeConfigOverride:
    v2alpha1: {introduced: "1.16", deprecated: "1.18"}
    v2: {introduced: "1.18", stored: "1.18"}
  CiliumBGPPeerConfig:
    v2alpha1: {introduced: "1.16", deprecated: "1.18"}
    v2: {introduced: "1.18", stored: "1.18"}
  CiliumBGPPeeringPolicy:
    v2alpha1: {deprecated: "1.18", removed: "1.19"}
  CiliumCIDRGroup:
    v2alpha1: {deprecated: "1.18"}
    v2: {introduced: "1.18", stored: "1.18"}
  CiliumLoadBalancerIPPool:
    v2alpha1: {deprecated: "1.18", removedFields: {spec.cidrs: "1.16"}}
    v2: {introduced: "1.18", stored: "1.18", removedFields: {spec.cidrs: "1.18"}}
  CiliumNodeConfig:
    v2alpha1: {deprecated: "1.16", removed: "1.20"}
    v2: {introduced: "1.16", stored: "1.16"}

format: 3
pack: metallb
title: MetalLB
guide: https://metallb.io/release-notes/
releases: [
  "0.13", "0.14", "0.14.3", "0.14.4", "0.14.9", "0.15", "0.15.3", "0.16"]
---
# MetalLB's converter copies each field.
format: 3
pack: metallb
group: metallb.io
kind: BGPPeer
hub: v1beta2
versions:
  v1beta1:
    - {drop: spec.peerPort, is: [0], reason: "zero meant the default, 179, and v1beta2 rejects it"}
---
format: 3
pack: metallb
group: metallb.io
kind: AddressPool
removal:
  message: IPAddressPool and an advertisement replace AddressPool
  hint: write an IPAddressPool with its addresses, and an L2Advertisement or BGPAdvertisement that names the pool

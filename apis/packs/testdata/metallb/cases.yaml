name: port zero is the default port
input: {apiVersion: metallb.io/v1beta1, kind: BGPPeer, metadata: {name: a}, spec: {myASN: 1, peerPort: 0}}
output: {apiVersion: metallb.io/v1beta2, kind: BGPPeer, metadata: {name: a}, spec: {myASN: 1}}
findings: [warning retired-field spec.peerPort]
---
name: a patch release removes AddressPool
for: "0.14.3"
object: {apiVersion: metallb.io/v1beta1, kind: AddressPool, metadata: {name: a}}
findings: [error removed-version apiVersion]

# KubeVirt builds its CRDs in Go, so this lifecycle is handwritten, from core/v1/register.go at the tags of kubevirt/api.
format: 3
pack: kubevirt
title: KubeVirt
guide: https://kubevirt.io/user-guide/release_notes/
releases: ["0.59", "1.0", "1.1", "1.2", "1.3", "1.4", "1.5", "1.6", "1.7", "1.8", "1.9"]
---
# Both versions are the same Go types.
format: 3
pack: kubevirt
group: kubevirt.io
kinds:
  - KubeVirt
  - VirtualMachine
  - VirtualMachineInstance
  - VirtualMachineInstanceMigration
  - VirtualMachineInstancePreset
  - VirtualMachineInstanceReplicaSet
hub: v1
versions: {v1alpha3: []}
lifecycle:
  v1alpha3: {deprecated: "1.0"}

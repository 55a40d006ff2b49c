format: 3
pack: csi-snapshotter
title: CSI snapshotter
guide: https://github.com/kubernetes-csi/external-snapshotter/tree/master/CHANGELOG
releases: [
  "3.0", "4.0", "4.1", "4.2", "5.0", "6.0", "6.1", "6.2", "6.3", "7.0", "8.0", "8.1", "8.2", "8.3",
  "8.4", "8.5", "8.6"]
---
# The CRDs have no conversion webhook. v1 has the same fields, and validates more.
format: 3
pack: csi-snapshotter
group: snapshot.storage.k8s.io
kind: VolumeSnapshotClass
hub: v1
versions: {v1beta1: []}
---
format: 3
pack: csi-snapshotter
group: snapshot.storage.k8s.io
kinds: [VolumeSnapshot, VolumeSnapshotContent]
hub: v1
versions:
  v1beta1:
    - {manual: spec.source, when: size(self) != 1, message: v1 takes exactly one source, hint: keep the one that the snapshot was made from}
    - {manual: spec.volumeSnapshotClassName, is: [""], message: v1 rejects an empty name, hint: "name a class, or remove the field to use the default one"}

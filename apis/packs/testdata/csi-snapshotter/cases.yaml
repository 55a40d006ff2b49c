name: two sources and an empty class
input:
  apiVersion: snapshot.storage.k8s.io/v1beta1
  kind: VolumeSnapshot
  metadata: {name: a}
  spec: {volumeSnapshotClassName: "", source: {persistentVolumeClaimName: a, volumeSnapshotContentName: b}}
findings: [error manual-step spec.source, error manual-step spec.volumeSnapshotClassName]

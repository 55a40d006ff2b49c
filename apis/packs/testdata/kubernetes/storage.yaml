name: a StorageClass is relabelled
input:
  apiVersion: storage.k8s.io/v1beta1
  kind: StorageClass
  metadata: {name: a}
  provisioner: example.org/a
output:
  apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata: {name: a}
  provisioner: example.org/a
---
name: a CSIDriver is relabelled
input:
  apiVersion: storage.k8s.io/v1beta1
  kind: CSIDriver
  metadata: {name: a}
  spec:
    podInfoOnMount: true
output:
  apiVersion: storage.k8s.io/v1
  kind: CSIDriver
  metadata: {name: a}
  spec:
    podInfoOnMount: true
---
name: a CSINode is relabelled
input:
  apiVersion: storage.k8s.io/v1beta1
  kind: CSINode
  metadata: {name: a}
  spec:
    drivers: [{name: a, nodeID: a}]
output:
  apiVersion: storage.k8s.io/v1
  kind: CSINode
  metadata: {name: a}
  spec:
    drivers: [{name: a, nodeID: a}]
---
name: a CSIStorageCapacity is relabelled
input:
  apiVersion: storage.k8s.io/v1beta1
  kind: CSIStorageCapacity
  metadata: {name: a}
  storageClassName: a
  capacity: 1Gi
output:
  apiVersion: storage.k8s.io/v1
  kind: CSIStorageCapacity
  metadata: {name: a}
  storageClassName: a
  capacity: 1Gi
---
name: a VolumeAttachment is relabelled
input:
  apiVersion: storage.k8s.io/v1beta1
  kind: VolumeAttachment
  metadata: {name: a}
  spec:
    attacher: a
    nodeName: a
    source: {persistentVolumeName: a}
output:
  apiVersion: storage.k8s.io/v1
  kind: VolumeAttachment
  metadata: {name: a}
  spec:
    attacher: a
    nodeName: a
    source: {persistentVolumeName: a}
---
name: a VolumeAttributesClass is relabelled
input:
  apiVersion: storage.k8s.io/v1beta1
  kind: VolumeAttributesClass
  metadata: {name: a}
  driverName: a
  parameters: {a: b}
output:
  apiVersion: storage.k8s.io/v1
  kind: VolumeAttributesClass
  metadata: {name: a}
  driverName: a
  parameters: {a: b}
---
name: an attacher that is no CSI driver
input:
  apiVersion: storage.k8s.io/v1beta1
  kind: VolumeAttachment
  metadata: {name: a}
  spec: {attacher: example.org/disk, nodeName: a, source: {persistentVolumeName: a}}
findings: [error manual-step spec.attacher]

format: 2
pack: kubernetes
group: storage.k8s.io
kind: StorageClass
hub: v1
lifecycle:
  v1beta1: {deprecated: "1.19", removed: "1.22"}
versions: {v1beta1: []}
---
format: 2
pack: kubernetes
group: storage.k8s.io
kind: CSIDriver
hub: v1
lifecycle:
  v1beta1: {introduced: "1.14", deprecated: "1.19", removed: "1.22"}
  v1: {introduced: "1.18"}
versions: {v1beta1: []}
---
format: 2
pack: kubernetes
group: storage.k8s.io
kind: CSINode
hub: v1
lifecycle:
  v1beta1: {introduced: "1.14", deprecated: "1.17", removed: "1.22"}
  v1: {introduced: "1.17"}
versions: {v1beta1: []}
---
format: 2
pack: kubernetes
group: storage.k8s.io
kind: CSIStorageCapacity
hub: v1
lifecycle:
  v1alpha1: {introduced: "1.19", deprecated: "1.21", removed: "1.24"}
  v1beta1: {introduced: "1.21", deprecated: "1.24", removed: "1.27"}
  v1: {introduced: "1.24"}
versions: {v1alpha1: [], v1beta1: []}
---
format: 2
pack: kubernetes
group: storage.k8s.io
kind: VolumeAttachment
hub: v1
lifecycle:
  v1alpha1: {introduced: "1.9", deprecated: "1.21", removed: "1.24"}
  v1beta1: {introduced: "1.10", deprecated: "1.19", removed: "1.22"}
  v1: {introduced: "1.13"}
versions:
  v1beta1: &v1beta1
    - manual: spec.attacher
      when: size(self) > 63 || !self.matches(r"(?i)^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$")
      message: v1 takes only the name of a CSI driver
      hint: write the name that the driver registers, such as disk.csi.example.org
  v1alpha1: *v1beta1
---
format: 2
pack: kubernetes
group: storage.k8s.io
kind: VolumeAttributesClass
hub: v1
lifecycle:
  v1alpha1: {introduced: "1.29", deprecated: "1.32", removed: "1.35"}
  v1beta1: {introduced: "1.31", deprecated: "1.34", removed: "1.37"}
  v1: {introduced: "1.34"}
versions: {v1alpha1: [], v1beta1: []}

format: 3
pack: cluster-api
takesPlaceholders: true
fragments:
  poolRef:
    - {require: apiGroup, message: v1beta2 requires it, hint: add the group of the IPAM provider}
    - {use: name, in: apiGroup}
    - {use: kindAndName}

  claimSpec:
    - {use: requiredSpec}
    - {use: poolRef, in: spec.poolRef}
    - {dropEmpty: [status.addressRef.name, status.addressRef]}
    - {require: status.addressRef.name, message: v1beta2 requires it, hint: remove status.addressRef}
    - {use: name, in: status.addressRef.name}
---
format: 3
pack: cluster-api
group: addons.cluster.x-k8s.io
kind: ClusterResourceSet
hub: v1beta2
takesPlaceholders: true
versions:
  v1beta1:
    - {use: requiredSpec}
    - {dropEmpty: spec.resources}
    - {require: spec.resources, message: v1beta2 requires at least one, hint: add a resource or delete the set}
    - {use: status}
---
format: 3
pack: cluster-api
group: addons.cluster.x-k8s.io
kind: ClusterResourceSetBinding
hub: v1beta2
takesPlaceholders: true
versions:
  v1beta1:
    - {use: requiredSpec}
    - {require: spec.clusterName, message: v1beta2 requires it, hint: add the name of the Cluster that owns the binding}
---
format: 3
pack: cluster-api
group: ipam.cluster.x-k8s.io
kind: IPAddress
hub: v1beta2
takesPlaceholders: true
versions:
  v1beta1: &address
    - {use: requiredSpec}
    - {use: poolRef, in: spec.poolRef}
    - {require: spec.claimRef.name, message: v1beta2 requires it, hint: add the name of the IPAddressClaim}
    - {use: name, in: spec.claimRef.name}
    - {manual: spec.prefix, when: type(self) == int && (self < 0 || self > 128), message: it is not the length of a prefix, hint: use 0 to 128}
  v1alpha1: *address
---
format: 3
pack: cluster-api
group: ipam.cluster.x-k8s.io
kind: IPAddressClaim
hub: v1beta2
takesPlaceholders: true
versions:
  v1beta1:
    - {use: claimSpec}
    - {use: status}
  v1alpha1:
    - default: spec.clusterName
      expression: object.metadata.labels["cluster.x-k8s.io/cluster-name"]
      when: object.?metadata.?labels[?"cluster.x-k8s.io/cluster-name"].orValue("") != ""
      reason: v1alpha1 had it only as a label
    - {use: claimSpec}
    - {move: status.conditions, to: status.deprecated.v1beta1.conditions, stillValid: true}
    - {dropEmpty: status}
---
format: 3
pack: cluster-api
group: runtime.cluster.x-k8s.io
kind: ExtensionConfig
hub: v1beta2
takesPlaceholders: true
versions:
  v1alpha1:
    - {use: requiredSpec}
    - {manual: spec.clientConfig, is: [{}], message: v1beta2 requires a url or a service, hint: add one}
    - {dropEmpty: "status.handlers[*].timeoutSeconds", is: [0]}
    - {use: status}

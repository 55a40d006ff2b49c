name: a NodePool that consolidates
input:
  apiVersion: karpenter.sh/v1beta1
  kind: NodePool
  metadata: {name: a}
  spec:
    disruption: {consolidationPolicy: WhenUnderutilized, expireAfter: 168h}
    template:
      spec:
        nodeClassRef: {name: default, apiVersion: karpenter.k8s.aws/v1beta1, kind: EC2NodeClass}
output:
  apiVersion: karpenter.sh/v1
  kind: NodePool
  metadata: {name: a}
  spec:
    disruption: {consolidationPolicy: WhenEmptyOrUnderutilized, consolidateAfter: 0s}
    template:
      spec:
        nodeClassRef: {name: default, group: karpenter.k8s.aws, kind: EC2NodeClass}
        expireAfter: 168h
findings:
  - warning default-changed spec.disruption.consolidateAfter
---
name: a NodePool that relies on defaults
input:
  apiVersion: karpenter.sh/v1beta1
  kind: NodePool
  metadata: {name: a}
  spec:
    template:
      spec:
        nodeClassRef: {name: default}
output:
  apiVersion: karpenter.sh/v1
  kind: NodePool
  metadata: {name: a}
  spec:
    disruption: {consolidationPolicy: WhenEmptyOrUnderutilized, consolidateAfter: 0s}
    template:
      spec:
        nodeClassRef: {name: default, group: karpenter.k8s.aws, kind: EC2NodeClass}
        expireAfter: 720h
findings:
  - warning default-changed spec.disruption
  - warning default-changed spec.disruption.consolidateAfter
  - warning default-changed spec.template.spec.nodeClassRef.group
  - warning default-changed spec.template.spec.nodeClassRef.kind
---
name: a NodePool that only never expires
input:
  apiVersion: karpenter.sh/v1beta1
  kind: NodePool
  metadata: {name: a}
  spec:
    disruption: {expireAfter: Never}
    template:
      spec:
        nodeClassRef: {name: default, apiVersion: karpenter.k8s.aws/v1beta1, kind: EC2NodeClass}
output:
  apiVersion: karpenter.sh/v1
  kind: NodePool
  metadata: {name: a}
  spec:
    disruption: {consolidateAfter: 0s}
    template:
      spec:
        nodeClassRef: {name: default, group: karpenter.k8s.aws, kind: EC2NodeClass}
        expireAfter: Never
findings:
  - warning default-changed spec.disruption.consolidateAfter
---
name: consolidation stays off
input:
  apiVersion: karpenter.sh/v1beta1
  kind: NodePool
  metadata: {name: a}
  spec:
    disruption: {consolidationPolicy: WhenUnderutilized, consolidateAfter: Never}
    template:
      spec:
        nodeClassRef: {name: default, apiVersion: karpenter.k8s.aws/v1beta1, kind: EC2NodeClass}
output:
  apiVersion: karpenter.sh/v1
  kind: NodePool
  metadata: {name: a}
  spec:
    disruption: {consolidationPolicy: WhenEmptyOrUnderutilized, consolidateAfter: Never}
    template:
      spec:
        nodeClassRef: {name: default, group: karpenter.k8s.aws, kind: EC2NodeClass}
---
name: empty fields of a NodePool
input:
  apiVersion: karpenter.sh/v1beta1
  kind: NodePool
  metadata: {name: a}
  spec:
    disruption: {consolidationPolicy: WhenEmpty, consolidateAfter: 30s}
    template:
      spec:
        nodeClassRef: {name: default, apiVersion: "", kind: ""}
        kubelet: {}
        resources: {}
output:
  apiVersion: karpenter.sh/v1
  kind: NodePool
  metadata: {name: a}
  spec:
    disruption: {consolidationPolicy: WhenEmpty, consolidateAfter: 30s}
    template:
      spec:
        nodeClassRef: {name: default, group: karpenter.k8s.aws, kind: EC2NodeClass}
findings:
  - warning retired-field spec.template.spec.kubelet
  - warning retired-field spec.template.spec.nodeClassRef.apiVersion
  - warning retired-field spec.template.spec.nodeClassRef.kind
  - warning default-changed spec.template.spec.nodeClassRef.group
  - warning default-changed spec.template.spec.nodeClassRef.kind
  - warning retired-field spec.template.spec.resources
---
name: another provider's class
input:
  apiVersion: karpenter.sh/v1beta1
  kind: NodePool
  metadata: {name: a}
  spec:
    disruption: {consolidationPolicy: WhenEmpty, consolidateAfter: 30s}
    template:
      spec:
        nodeClassRef: {name: default, apiVersion: karpenter.azure.com/v1alpha2, kind: AKSNodeClass}
output:
  apiVersion: karpenter.sh/v1
  kind: NodePool
  metadata: {name: a}
  spec:
    disruption: {consolidationPolicy: WhenEmpty, consolidateAfter: 30s}
    template:
      spec:
        nodeClassRef: {name: default, group: karpenter.azure.com, kind: AKSNodeClass}
---
name: a bare name on Azure
input:
  apiVersion: karpenter.sh/v1beta1
  kind: NodePool
  metadata: {name: a}
  spec:
    disruption: {consolidationPolicy: WhenEmpty, consolidateAfter: 30s}
    template:
      spec:
        nodeClassRef: {name: default}
        requirements: [{key: karpenter.azure.com/sku-family, operator: Exists}]
findings:
  - error manual-step spec.template.spec.nodeClassRef.group
  - error manual-step spec.template.spec.nodeClassRef.kind
---
name: kubelet settings, no wait and no group
input:
  apiVersion: karpenter.sh/v1beta1
  kind: NodePool
  metadata: {name: a}
  spec:
    disruption: {consolidationPolicy: WhenEmpty}
    template:
      spec:
        nodeClassRef: {name: default, apiVersion: v1beta1}
        kubelet: {maxPods: 20}
findings:
  - error manual-step spec.disruption.consolidateAfter
  - error manual-step spec.template.spec.kubelet
  - error manual-step spec.template.spec.nodeClassRef.apiVersion
---
name: a NodeClaim with no pool
input:
  apiVersion: karpenter.sh/v1beta1
  kind: NodeClaim
  metadata: {name: a}
  spec:
    nodeClassRef: {name: default, apiVersion: karpenter.k8s.aws/v1beta1, kind: EC2NodeClass}
output:
  apiVersion: karpenter.sh/v1
  kind: NodeClaim
  metadata: {name: a}
  spec:
    nodeClassRef: {name: default, group: karpenter.k8s.aws, kind: EC2NodeClass}
    expireAfter: Never
findings:
  - warning default-changed spec.expireAfter
---
name: a NodeClaim with its pool's expiry copied in
input:
  apiVersion: karpenter.sh/v1beta1
  kind: NodeClaim
  metadata: {name: a, labels: {karpenter.sh/nodepool: general}}
  spec:
    nodeClassRef: {name: default, apiVersion: "", kind: ""}
    kubelet: {}
    expireAfter: 24h
output:
  apiVersion: karpenter.sh/v1
  kind: NodeClaim
  metadata: {name: a, labels: {karpenter.sh/nodepool: general}}
  spec:
    nodeClassRef: {name: default, group: karpenter.k8s.aws, kind: EC2NodeClass}
    expireAfter: 24h
findings:
  - warning retired-field spec.kubelet
  - warning retired-field spec.nodeClassRef.apiVersion
  - warning retired-field spec.nodeClassRef.kind
  - warning default-changed spec.nodeClassRef.group
  - warning default-changed spec.nodeClassRef.kind
---
name: a NodeClaim of a pool
input:
  apiVersion: karpenter.sh/v1beta1
  kind: NodeClaim
  metadata: {name: a, labels: {karpenter.sh/nodepool: general}}
  spec:
    nodeClassRef: {name: default, apiVersion: v1alpha2, kind: AKSNodeClass}
    kubelet: {maxPods: 20}
findings:
  - error manual-step spec.expireAfter
  - error manual-step spec.kubelet
  - error manual-step spec.nodeClassRef.apiVersion
  - error manual-step spec.nodeClassRef.group
---
name: a Provisioner
input:
  apiVersion: karpenter.sh/v1alpha5
  kind: Provisioner
  metadata: {name: a}
  spec: {weight: 1}
findings:
  - error manual-step apiVersion
---
name: a family becomes an alias
input:
  apiVersion: karpenter.k8s.aws/v1beta1
  kind: EC2NodeClass
  metadata: {name: a}
  spec: {role: nodes, amiFamily: AL2023}
output:
  apiVersion: karpenter.k8s.aws/v1
  kind: EC2NodeClass
  metadata: {name: a}
  spec:
    role: nodes
    amiSelectorTerms: [{alias: al2023@latest}]
    metadataOptions: {httpEndpoint: enabled, httpProtocolIPv6: disabled, httpPutResponseHopLimit: 2, httpTokens: required}
findings:
  - warning default-changed spec.amiSelectorTerms
  - warning retired-field spec.amiFamily
  - warning default-changed spec.metadataOptions
---
name: an empty list of terms
input:
  apiVersion: karpenter.k8s.aws/v1beta1
  kind: EC2NodeClass
  metadata: {name: a}
  spec:
    amiFamily: Bottlerocket
    amiSelectorTerms: []
    metadataOptions: {httpPutResponseHopLimit: 1}
output:
  apiVersion: karpenter.k8s.aws/v1
  kind: EC2NodeClass
  metadata: {name: a}
  spec:
    amiSelectorTerms: [{alias: bottlerocket@latest}]
    metadataOptions: {httpPutResponseHopLimit: 1}
findings:
  - warning retired-field spec.amiSelectorTerms
  - warning default-changed spec.amiSelectorTerms
  - warning retired-field spec.amiFamily
---
name: selected images keep their family
input:
  apiVersion: karpenter.k8s.aws/v1beta1
  kind: EC2NodeClass
  metadata: {name: a}
  spec:
    amiFamily: AL2
    amiSelectorTerms: [{id: ami-1}]
    metadataOptions: {httpTokens: optional}
output:
  apiVersion: karpenter.k8s.aws/v1
  kind: EC2NodeClass
  metadata: {name: a}
  spec:
    amiFamily: AL2
    amiSelectorTerms: [{id: ami-1}]
    metadataOptions: {httpTokens: optional, httpPutResponseHopLimit: 2}
findings:
  - warning default-changed spec.metadataOptions.httpPutResponseHopLimit
---
name: Ubuntu keeps its root volume
input:
  apiVersion: karpenter.k8s.aws/v1beta1
  kind: EC2NodeClass
  metadata: {name: a}
  spec:
    amiFamily: Ubuntu
    amiSelectorTerms: [{id: ami-1}]
    metadataOptions: {httpPutResponseHopLimit: 1}
output:
  apiVersion: karpenter.k8s.aws/v1
  kind: EC2NodeClass
  metadata: {name: a}
  spec:
    amiFamily: AL2
    amiSelectorTerms: [{id: ami-1}]
    metadataOptions: {httpPutResponseHopLimit: 1}
    blockDeviceMappings: [{deviceName: /dev/sda1, rootVolume: true, ebs: {encrypted: true, volumeType: gp3, volumeSize: 20Gi}}]
findings:
  - warning default-changed spec.blockDeviceMappings
---
name: Ubuntu with volumes of its own
input:
  apiVersion: karpenter.k8s.aws/v1beta1
  kind: EC2NodeClass
  metadata: {name: a}
  spec:
    amiFamily: Ubuntu
    amiSelectorTerms: [{id: ami-1}]
    metadataOptions: {httpPutResponseHopLimit: 1}
    blockDeviceMappings: [{deviceName: /dev/sdb}]
output:
  apiVersion: karpenter.k8s.aws/v1
  kind: EC2NodeClass
  metadata: {name: a}
  spec:
    amiFamily: AL2
    amiSelectorTerms: [{id: ami-1}]
    metadataOptions: {httpPutResponseHopLimit: 1}
    blockDeviceMappings: [{deviceName: /dev/sdb}]
---
name: Ubuntu with no images
input:
  apiVersion: karpenter.k8s.aws/v1beta1
  kind: EC2NodeClass
  metadata: {name: a}
  spec: {amiFamily: Ubuntu}
findings:
  - error manual-step spec.amiSelectorTerms
---
name: what v1 no longer allows
input:
  apiVersion: karpenter.k8s.aws/v1beta1
  kind: EC2NodeClass
  metadata: {name: a}
  spec:
    amiFamily: AL2
    amiSelectorTerms: [{name: base}, {id: ami-1, owner: self}]
    tags: {"eks:eks-cluster-name": shop}
findings:
  - error manual-step spec.amiSelectorTerms[1].id
  - error manual-step spec.tags.eks:eks-cluster-name
---
name: a pinned image stays pinned
answers: [karpenter/metadata-hops=one]
input:
  apiVersion: karpenter.k8s.aws/v1beta1
  kind: EC2NodeClass
  metadata: &pinned {name: a, annotations: {compatibility.karpenter.k8s.aws/v1-alias-version: v20240807}}
  spec: {amiFamily: AL2023}
output:
  apiVersion: karpenter.k8s.aws/v1
  kind: EC2NodeClass
  metadata: *pinned
  spec: {amiSelectorTerms: [{alias: al2023@v20240807}]}
findings: [warning default-changed spec.amiSelectorTerms, warning retired-field spec.amiFamily]
---
name: custom user data without the startup taint
input:
  apiVersion: karpenter.k8s.aws/v1beta1
  kind: EC2NodeClass
  metadata: {name: a}
  spec: {amiFamily: Custom, amiSelectorTerms: [{id: ami-1}], userData: /etc/eks/bootstrap.sh shop}
findings: [error manual-step spec.amiFamily]
---
name: custom user data with the startup taint
answers: [karpenter/metadata-hops=one]
input:
  apiVersion: karpenter.k8s.aws/v1beta1
  kind: EC2NodeClass
  metadata: {name: a}
  spec: &spec {amiFamily: Custom, amiSelectorTerms: [{id: ami-1}], userData: "kubelet --register-with-taints=karpenter.sh/unregistered:NoExecute"}
output:
  apiVersion: karpenter.k8s.aws/v1
  kind: EC2NodeClass
  metadata: {name: a}
  spec: *spec
---
name: Ubuntu with an empty list of volumes
input:
  apiVersion: karpenter.k8s.aws/v1beta1
  kind: EC2NodeClass
  metadata: {name: a}
  spec: {amiFamily: Ubuntu, amiSelectorTerms: [{id: ami-1}], blockDeviceMappings: []}
findings: [error manual-step spec.blockDeviceMappings]
---
name: the webhook's placeholder image blocks
object:
  apiVersion: karpenter.k8s.aws/v1
  kind: EC2NodeClass
  metadata: {name: a}
  spec: {amiFamily: AL2, amiSelectorTerms: [{id: ami-placeholder}]}
findings: ["error unmet-precondition spec.amiSelectorTerms[0].id"]
---
name: the kubelet annotation and a bare node class block 1.1
for: "1.1"
object:
  apiVersion: karpenter.sh/v1
  kind: NodePool
  metadata: {name: a, annotations: {compatibility.karpenter.sh/v1beta1-kubelet-conversion: '{"maxPods":110}'}}
  spec: {template: {spec: {nodeClassRef: {name: default, kind: EC2NodeClass}}}}
findings:
  - error unmet-precondition metadata.annotations.compatibility.karpenter.sh/v1beta1-kubelet-conversion
  - error unmet-precondition spec.template.spec.nodeClassRef.group
---
name: 1.0 still reads the kubelet annotation
for: "1.0"
object:
  apiVersion: karpenter.sh/v1
  kind: NodePool
  metadata: {name: a, annotations: {compatibility.karpenter.sh/v1beta1-kubelet-conversion: '{"maxPods":110}'}}
---
name: nodes that must not be consolidated, of a class with no name
input:
  apiVersion: karpenter.sh/v1beta1
  kind: NodePool
  metadata: {name: a}
  spec:
    template:
      metadata: {annotations: {karpenter.sh/do-not-consolidate: "true"}}
      spec: {nodeClassRef: {name: ""}}
findings:
  - error manual-step spec.template.metadata.annotations.karpenter.sh/do-not-consolidate
  - error manual-step spec.template.spec.nodeClassRef.name
---
name: 0.34.7 serves v1
for: "0.34.9"
object: {apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: a}}
---
name: 0.34.0 does not serve v1
for: "0.34.0"
object: {apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: a}}
findings: [error removed-version apiVersion]

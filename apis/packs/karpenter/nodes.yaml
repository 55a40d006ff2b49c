format: 3
fragments:
  nodeSpec:
    - {drop: kubelet, is: [{}], reason: it is empty}
    - manual: kubelet
      message: v1 keeps kubelet settings in the node class
      hint: cut it from here, convert, and paste it at spec.kubelet of the EC2NodeClass; different settings need a class each
    - set: nodeClassRef.group
      expression: item.nodeClassRef.apiVersion.split("/")[0]
      replaces: nodeClassRef.apiVersion
      when: item.nodeClassRef.apiVersion.contains("/")
    - {drop: nodeClassRef.apiVersion, is: [""], reason: it is empty}
    - {manual: nodeClassRef.apiVersion, message: it names no group, hint: write it as GROUP/VERSION}
    - {manual: nodeClassRef.name, is: [""], message: v1 rejects an empty name, hint: name the node class}
    # A bare name meant the provider's own class. That is taken to be AWS's unless a requirement names another provider.
    - default: nodeClassRef.group
      value: karpenter.k8s.aws
      when: >-
        item.nodeClassRef.?kind.orValue("") in ["", "EC2NodeClass"] &&
        !item.?requirements.orValue([]).exists(r,
          r.?key.orValue("").matches(r"^(karpenter\.|kubernetes\.azure\.com/)") && !r.key.matches(r"^karpenter\.(sh|k8s\.aws)/"))
      reason: v1 requires it, and the provider is taken to be AWS
    - {drop: nodeClassRef.kind, is: [""], reason: it is empty}
    - default: nodeClassRef.kind
      value: EC2NodeClass
      when: item.nodeClassRef.?group.orValue("") == "karpenter.k8s.aws"
      reason: v1 requires it
    - require: [nodeClassRef.group, nodeClassRef.kind]
      message: v1 requires it, and it depends on the provider
      hint: give nodeClassRef the apiVersion and kind of the node class, and convert again
---
format: 3
pack: karpenter
group: karpenter.sh
kind: NodePool
hub: v1
versions:
  v1beta1:
    - default: spec.disruption
      value: {consolidationPolicy: WhenUnderutilized, expireAfter: 720h}
      reason: that was the default
    - default: spec.disruption.consolidateAfter
      value: 0s
      when: item.spec.disruption.?consolidationPolicy.orValue("") != "WhenEmpty"
      reason: v1 requires it, and v1beta1 did not wait
    - {require: spec.disruption.consolidateAfter, message: WhenEmpty needs it, hint: say how long an empty node may stay}
    - {values: spec.disruption.consolidationPolicy, pairs: [[WhenUnderutilized, WhenEmptyOrUnderutilized]]}
    - {move: spec.disruption.expireAfter, to: spec.template.spec.expireAfter}
    - {drop: spec.template.spec.resources, reason: a NodePool could only leave it empty}
    - manual: spec.template.metadata.annotations["karpenter.sh/do-not-consolidate"]
      is: ["true"]
      message: Karpenter 1.0 ignores it, and would consolidate these nodes
      hint: use the annotation karpenter.sh/do-not-disrupt, or set spec.disruption.consolidateAfter to Never
    - {use: nodeSpec, in: spec.template.spec}
preconditions:
  - forbid: metadata.annotations["compatibility.karpenter.sh/v1beta1-kubelet-conversion"]
    since: "1.1"
    message: from 1.1, Karpenter exits at start-up while a NodePool has this annotation
    hint: copy its settings to spec.kubelet of the EC2NodeClass, and then remove it
  - require: [spec.template.spec.nodeClassRef.group, spec.template.spec.nodeClassRef.kind]
    since: "1.1"
    message: Karpenter 1.1 requires it
    hint: on AWS, the group is karpenter.k8s.aws and the kind is EC2NodeClass
---
format: 3
pack: karpenter
group: karpenter.sh
kind: NodeClaim
hub: v1
versions:
  v1beta1:
    - default: spec.expireAfter
      value: Never
      when: '!("karpenter.sh/nodepool" in object.?metadata.?labels.orValue({}))'
      reason: a claim with no NodePool did not expire, and v1 defaults to 720h
    - require: spec.expireAfter
      message: v1 copies it from the claim's NodePool
      hint: leave the claim to Karpenter, which converts it in the cluster, or copy the NodePool's expireAfter here
    - {use: nodeSpec, in: spec}
---
format: 3
pack: karpenter
group: karpenter.sh
kind: Provisioner
removal:
  message: NodePool replaces Provisioner
  hint: on Karpenter 0.32, write a NodePool with karpenter-convert, and roll the nodes over to it
---
format: 3
pack: karpenter
group: karpenter.sh
kind: Machine
removal:
  message: NodeClaim replaces Machine
  hint: on Karpenter 0.32, roll the nodes over to a NodePool, which makes its own claims

format: 3
pack: karpenter
group: karpenter.k8s.aws
kind: EC2NodeClass
hub: v1
versions:
  v1beta1:
    # With no terms, v1beta1 followed the family's newest image, unless the annotation pinned one.
    - {drop: spec.amiSelectorTerms, is: [[]], reason: it is empty}
    - default: spec.amiSelectorTerms
      expression: >-
        [{"alias": item.spec.amiFamily.lowerAscii() + "@" +
        object.?metadata.?annotations[?"compatibility.karpenter.k8s.aws/v1-alias-version"].orValue("latest")}]
      when: item.spec.?amiFamily.orValue("") in ["AL2", "AL2023", "Bottlerocket", "Windows2019", "Windows2022"]
      reason: v1 requires it, and this selects the images that v1beta1 used
    - require: spec.amiSelectorTerms
      message: v1 cannot find the images of this amiFamily by itself
      hint: select them by id, name or tags
    - drop: spec.amiFamily
      when: item.spec.?amiSelectorTerms.orValue([]).exists(term, has(term.alias))
      reason: the alias in amiSelectorTerms names the family
    - manual: spec.amiSelectorTerms[*].id
      when: has(item.name) || has(item.owner) || has(item.tags)
      message: v1 allows nothing else in a term that has an id
      hint: remove the id, or the term's other fields
    - manual: spec.amiFamily
      is: [Custom]
      when: '!item.spec.?userData.orValue("").contains("karpenter.sh/unregistered")'
      message: from Karpenter 1.0 a node must start with the taint karpenter.sh/unregistered, and for Custom only spec.userData can add it
      hint: make spec.userData start the kubelet with --register-with-taints=karpenter.sh/unregistered:NoExecute
    - manual: spec.blockDeviceMappings
      is: [[]]
      when: item.spec.?amiFamily.orValue("") == "Ubuntu"
      message: an empty list meant Ubuntu's root volume, and in v1 it would mean AL2's, on another device
      hint: remove the empty list and convert again, which writes Ubuntu's volume out
    # Ubuntu boots from the same user data as AL2, but has another root device.
    - default: spec.blockDeviceMappings
      value: [{deviceName: /dev/sda1, rootVolume: true, ebs: {encrypted: true, volumeType: gp3, volumeSize: 20Gi}}]
      when: item.spec.?amiFamily.orValue("") == "Ubuntu"
      reason: that was the default for Ubuntu
    - {values: spec.amiFamily, pairs: [[Ubuntu, AL2]], when: self == "Ubuntu"}
    - question: metadata-hops
      answers:
        two:
          - default: spec.metadataOptions
            value: {httpEndpoint: enabled, httpProtocolIPv6: disabled, httpPutResponseHopLimit: 2, httpTokens: required}
            reason: &hops v1 defaults to one hop, which cuts pods off from instance metadata
          - {default: spec.metadataOptions.httpPutResponseHopLimit, value: 2, reason: *hops}
    - {manual: 'spec.tags["eks:eks-cluster-name"]', message: Karpenter now sets this tag itself, hint: remove it}
preconditions:
  - forbid: spec.amiSelectorTerms[*].id
    is: [ami-placeholder]
    message: Karpenter's webhook wrote this placeholder for an Ubuntu class, and no node can start from it
    hint: select Ubuntu's images by id, name or tags, and remove the annotation compatibility.karpenter.k8s.aws/v1beta1-ubuntu
---
format: 3
pack: karpenter
group: karpenter.k8s.aws
kind: AWSNodeTemplate
removal:
  message: EC2NodeClass replaces AWSNodeTemplate
  hint: on Karpenter 0.32, write an EC2NodeClass with karpenter-convert, and give it the nodes' role

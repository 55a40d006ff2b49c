repository: https://github.com/aws/karpenter-provider-aws
first: "0.32"
paths: [pkg/apis/crds]
corrections:
  - {kinds: [Provisioner, Machine, AWSNodeTemplate], deprecated: "0.32", source: "https://karpenter.sh/v0.32/upgrading/v1beta1-migration/"}
only: ^karpenter\.

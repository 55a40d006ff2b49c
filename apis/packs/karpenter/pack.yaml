format: 3
pack: karpenter
title: Karpenter
releases: [
  "0.32", "0.33", "0.33.6", "0.34", "0.34.7", "0.35", "0.35.6", "0.36", "0.36.3", "0.37", "0.37.1", "1.0", "1.1", "1.2",
  "1.3", "1.4", "1.5", "1.6", "1.7", "1.8", "1.9", "1.10", "1.11", "1.12", "1.13", "1.14"]
guide: https://karpenter.sh/v1.0/upgrading/v1-migration/
questions:
  metadata-hops:
    answers:
      two: writes out the hop limit that an EC2NodeClass got up to Karpenter 0.37, so that pods still reach instance metadata
      one: accepts the limit of Karpenter 1.0, which cuts pods off from instance metadata
    default: two

format: 3
pack: kuberay
title: KubeRay
guide: https://github.com/ray-project/kuberay/releases
releases: [
  "0.6", "1.0", "1.1", "1.2", "1.3", "1.3.1", "1.4", "1.5", "1.6", "1.7"]
---
# The CRDs have no conversion webhook, and v1 has every field of v1alpha1.
format: 3
pack: kuberay
group: ray.io
kinds: [RayCluster, RayJob]
hub: v1
versions: {v1alpha1: []}
---
format: 3
pack: kuberay
group: ray.io
kind: RayService
hub: v1
versions:
  v1alpha1:
    - {require: spec.rayClusterConfig, message: v1 requires it, hint: describe the cluster that serves the applications}

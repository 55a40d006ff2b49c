format: 3
pack: cluster-api
title: Cluster API
guide: https://cluster-api.sigs.k8s.io/developer/providers/migrations/v1.10-to-v1.11
releases: [
  "0.3", "0.3.7", "0.3.10", "0.4", "0.4.1", "0.4.3", "1.0", "1.1", "1.2", "1.3", "1.4", "1.4.3", "1.5", "1.6",
  "1.7", "1.8", "1.9", "1.10", "1.11", "1.12", "1.13", "1.14"]
questions:
  kubeadm-settings:
    answers:
      drop: removes kubeadm's networking, clusterName, kubernetesVersion and useExperimentalRetryJoin, which 1.11 and later ignore
  patches:
    answers:
      checked: >-
        confirms that the parent of every field that a ClusterClass patches is set and not empty in its template,
        that no patch writes an empty value, and that no patch adds a flag that is already set

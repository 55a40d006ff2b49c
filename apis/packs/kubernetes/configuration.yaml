# These kinds are files that Kubernetes' own programs read. No API server serves them.
format: 3
pack: kubernetes
group: kubeadm.k8s.io
kinds: [ClusterConfiguration, InitConfiguration, JoinConfiguration]
lifecycle:
  v1beta1: {introduced: "1.13", removed: "1.22"}
  v1beta2: {introduced: "1.15", deprecated: "1.24", removed: "1.27"}
  v1beta3: {introduced: "1.22", deprecated: "1.31", removed: "1.37"}
  v1beta4: {introduced: "1.31"}
removal:
  message: only kubeadm can convert its configuration, since settings move between its documents
  hint: run kubeadm config migrate with a release of kubeadm that still reads this version
---
format: 3
pack: kubernetes
group: kubescheduler.config.k8s.io
kind: KubeSchedulerConfiguration
lifecycle:
  v1alpha1: {removed: "1.19"}
  v1alpha2: {introduced: "1.18", removed: "1.19"}
  v1beta1: {introduced: "1.19", removed: "1.23"}
  v1beta2: {introduced: "1.22", removed: "1.28"}
  v1beta3: {introduced: "1.23", removed: "1.29"}
  v1: {introduced: "1.25"}
removal:
  message: each version removes plugins or changes their default weights
  hint: change the version by hand, following https://kubernetes.io/docs/reference/scheduling/config/#scheduler-configuration-migrations
---
format: 3
pack: kubernetes
group: audit.k8s.io
kind: Policy
hub: v1
versions: {v1alpha1: [], v1beta1: []}
lifecycle:
  v1alpha1: {deprecated: "1.21", removed: "1.24"}
  v1beta1: {deprecated: "1.21", removed: "1.24"}
  v1: {introduced: "1.12"}
---
format: 3
pack: kubernetes
group: pod-security.admission.config.k8s.io
kind: PodSecurityConfiguration
hub: v1
versions: {v1alpha1: [], v1beta1: []}
lifecycle:
  v1alpha1: {introduced: "1.22"}
  v1beta1: {introduced: "1.23"}
  v1: {introduced: "1.25"}

repository: https://github.com/open-cluster-management-io/api
first: "0.5"
paths: [cluster/v1, cluster/v1beta2, cluster/v1beta1, cluster/v1alpha1, addon/v1beta1, addon/v1alpha1, operator, work]

# The permissions that `crdshift migrate` needs. For other CRDs, change the names here and in the Job.
# --all also needs list on customresourcedefinitions, with no resourceNames.
---
# The Jobs have a namespace of their own, so that `kubectl delete -f` on this file cannot delete the webhook.
apiVersion: v1
kind: Namespace
metadata:
  name: crdshift-migrate
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: crdshift-migrate, namespace: crdshift-migrate}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: crdshift-migrate}
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [scheduledsparkapplications.sparkoperator.k8s.io, sparkapplications.sparkoperator.k8s.io]
    verbs: [get]
  - apiGroups: [apiextensions.k8s.io] # the checkpoint, and storedVersions
    resources: [customresourcedefinitions/status]
    resourceNames: [scheduledsparkapplications.sparkoperator.k8s.io, sparkapplications.sparkoperator.k8s.io]
    verbs: [patch]
  - apiGroups: [sparkoperator.k8s.io]
    resources: [scheduledsparkapplications, sparkapplications]
    verbs: [get, list, patch]
  - apiGroups: [sparkoperator.k8s.io]
    resources: [scheduledsparkapplications/status, sparkapplications/status]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: crdshift-migrate}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: crdshift-migrate}
subjects:
  - {kind: ServiceAccount, name: crdshift-migrate, namespace: crdshift-migrate}

apiVersion: v1
kind: ServiceAccount
metadata: {name: crdshift}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: crdshift}
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - scheduledsparkapplications.sparkoperator.k8s.io
      - sparkapplications.sparkoperator.k8s.io
    verbs: [get, list, watch, patch] # patch sets the caBundle
  - {apiGroups: [admissionregistration.k8s.io], resources: [validatingwebhookconfigurations], resourceNames: [crdshift], verbs: [get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: crdshift}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: crdshift}
subjects:
  - {kind: ServiceAccount, name: crdshift}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: crdshift}
rules:
  - {apiGroups: [""], resources: [secrets], resourceNames: [crdshift-ca], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: crdshift}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: crdshift}
subjects:
  - {kind: ServiceAccount, name: crdshift}

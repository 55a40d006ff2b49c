# The webhook, as the chart's defaults make it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: crdshift-system
resources:
  - webhook.yaml
  - validation.yaml
  - rbac.yaml
labels:
  - includeSelectors: true
    pairs:
      app.kubernetes.io/name: crdshift
      app.kubernetes.io/instance: crdshift
      app.kubernetes.io/component: webhook
images:
  - {name: crdshift, newName: crdshift, newTag: 0.1.0}

# The CRDs are separate from the webhook, so that `kubectl delete -k` on the webhook can never delete them and their objects.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../chart/generated
commonAnnotations:
  argocd.argoproj.io/sync-options: Delete=false,Prune=false,ServerSideApply=true
  kustomize.toolkit.fluxcd.io/prune: disabled
patches:
  - target: {kind: CustomResourceDefinition}
    patch: |-
      - {op: add, path: /spec/preserveUnknownFields, value: false}
      - op: add
        path: /spec/conversion
        value:
          strategy: Webhook
          webhook:
            conversionReviewVersions: [v1, v1beta1]
            clientConfig:
              service: {namespace: crdshift-system, name: crdshift, path: /convert, port: 443}

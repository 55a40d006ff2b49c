format: 3
pack: flux
group: kustomize.toolkit.fluxcd.io
kind: Kustomization
hub: v1
versions:
  v1beta2: &v1beta2
    # A JSON patch ran after the namespace was set, by targetNamespace or by a kustomization.yaml that a rule cannot see.
    - question: pruned-fields
      answers:
        keep:
          - manual: spec.patchesJson6902[*]
            when: self.?target.?namespace.orValue("") != "" || self.patch.exists(op, op.path == "/metadata/namespace")
            message: it ran after kustomize set the namespace, and an item of spec.patches runs before that
            hint: move it to spec.patches as text, and make it fit the object as its file has it, with no target.namespace
    - {use: patches, in: spec}
    - {drop: spec.validation, reason: the controller ignores it and always validates on the server}
  v1beta1:
    - {use: interval, in: [spec.interval, spec.retryInterval, spec.timeout]}
    - {require: spec.kubeConfig.secretRef, message: later versions require it, hint: "name the Secret that holds the kubeconfig, or remove kubeConfig"}
    - {drop: status.snapshot, reason: the controller keeps status.inventory instead}
    - *v1beta2

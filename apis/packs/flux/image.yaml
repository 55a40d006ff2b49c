format: 3
pack: flux
group: image.toolkit.fluxcd.io
kind: ImagePolicy
hub: v1
versions:
  v1beta2:
    - {drop: status.observedPreviousImage, reason: the controller writes status.observedPreviousRef instead}
    - &latest {drop: status.latestImage, reason: the controller writes status.latestRef instead}
  v1beta1: &v1beta1
    - *latest
  v1alpha2: *v1beta1
  v1alpha1: *v1beta1
---
format: 3
pack: flux
group: image.toolkit.fluxcd.io
kind: ImageRepository
hub: v1
versions:
  v1beta2: &v1beta2
    - {require: [spec.image, spec.interval], message: v1 requires it}
    # Flux 2.7 removed the flags that made the controller log in to these registries unasked.
    - question: auto-login
      answers:
        used:
          - in: spec
            when: >-
              !has(item.secretRef) && !has(item.serviceAccountName) && item.?provider.orValue("generic") == "generic" &&
              item.?image.orValue("").matches(r"^([^/]+\.dkr\.ecr[^/]+|[^/]+\.azurecr\.\w+|([^/]+\.)?gcr\.io|[^/]+-docker\.pkg\.dev)/")
            rules:
              - set: provider
                expression: 'item.image.contains(".dkr.ecr") ? "aws" : item.image.contains(".azurecr.") ? "azure" : "gcp"'
                wins: source
  v1beta1: &v1beta1
    - {manual: spec.exclusionList, when: size(self) > 25, message: later versions take 25 patterns at most, hint: join some with |}
    - *v1beta2
  v1alpha2: &v1alpha2
    - {use: interval, in: spec.interval}
    - {use: timeout, in: spec.timeout}
    - *v1beta1
  v1alpha1: *v1alpha2
preconditions:
  # Unlike the other clouds' registries, a private ECR registry never allows anonymous access.
  - forbid: spec.image
    since: "2.7"
    when: >-
      self.matches(r"^\d+\.dkr\.ecr[^/]+/") && !has(object.spec.secretRef) && !has(object.spec.serviceAccountName) &&
      object.spec.?provider.orValue("generic") == "generic"
    message: it has no credentials for ECR, and Flux 2.7 removed the controller's auto-login flags
    hint: "set spec.provider to aws, or name a Secret in spec.secretRef"
---
format: 3
pack: flux
group: image.toolkit.fluxcd.io
kind: ImageUpdateAutomation
hub: v1
versions:
  v1beta2: &v1beta2
    - {require: spec.git.commit.signingKey.secretRef, message: v1 requires it, hint: "name the Secret that holds the key, or remove signingKey"}
  v1beta1: *v1beta2
  v1alpha2:
    - {use: interval, in: spec.interval}
    - {default: spec.git.checkout.ref.branch, value: master, reason: later versions have no default}
    - *v1beta2
removal:
  message: v1alpha2 rearranged this kind
  hint: move checkout, commit and push under spec.git, name the GitRepository in spec.sourceRef, and change the version to v1alpha2
preconditions:
  - forbid: spec.git.commit.messageTemplate
    since: "2.7"
    when: 'self.matches(r"\{\{([^}]*([^\w}]|\$\w+))?\.(Updated|(Changed\.)?ImageResult)\b")'
    message: from Flux 2.7, a template that reads .Updated or .Changed.ImageResult stalls the automation
    hint: use .Changed.Changes, .Changed.Objects or .Changed.FileChanges

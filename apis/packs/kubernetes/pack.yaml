format: 3
pack: kubernetes
title: Kubernetes
releases: [
  "1.8", "1.9", "1.10", "1.11", "1.12", "1.13", "1.14", "1.15", "1.16", "1.17",
  "1.18", "1.19", "1.20", "1.21", "1.22", "1.23", "1.24", "1.25", "1.26", "1.27",
  "1.28", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34", "1.35", "1.36", "1.37"]
questions:
  defaults:
    answers:
      old: writes the old version's defaults out, so that each object behaves as before
      new: accepts the defaults of the new version
    default: old
  workload-labels:
    answers:
      copy: gives a workload with no labels those of its pod template, as the versions before apps/v1beta2 did
      omit: leaves it without labels
    default: omit
---
format: 3
fragments:
  # For the workloads before apps/v1beta2. apps/v1 requires a selector, so that is no matter of choice.
  templateLabels:
    - default: spec.selector
      expression: '{"matchLabels": object.spec.template.metadata.labels}'
      when: &hasLabels "!(object.spec.?template.?metadata.?labels.orValue(null) in [null, {}])"
      reason: the old version took it from the pod template's labels, and in v1 it can never be changed
    - {require: spec.selector, message: v1 requires it, hint: label the pod template and select those labels}
    - question: workload-labels
      answers:
        copy:
          - {default: metadata.labels, expression: object.spec.template.metadata.labels, when: *hasLabels, reason: the old version took them from the pod template}
  onDelete:
    - question: defaults
      answers:
        old:
          - {drop: spec.updateStrategy.type, is: [""], reason: it is empty}
          - {default: spec.updateStrategy, value: {type: OnDelete}, reason: v1 defaults to RollingUpdate}
          - {default: spec.updateStrategy.type, value: OnDelete, reason: v1 defaults to RollingUpdate}

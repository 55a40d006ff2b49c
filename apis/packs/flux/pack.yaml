format: 3
pack: flux
title: Flux
releases: [
  "0.13", "0.14", "0.15", "0.16", "0.17", "0.18", "0.19", "0.20", "0.21", "0.22", "0.23", "0.24", "0.25", "0.26",
  "0.27", "0.28", "0.29", "0.30", "0.31", "0.32", "0.33", "0.34", "0.35", "0.36", "0.37", "0.38", "0.39", "0.40",
  "0.41", "2.0", "2.1", "2.2", "2.3", "2.4", "2.5", "2.6", "2.7", "2.8", "2.9"]
guide: https://fluxcd.io/flux/installation/upgrade/
questions:
  pruned-fields:
    answers:
      keep: moves the fields that Flux 2.x has been discarding to their successors, where they take effect
      drop: removes them, so that the cluster stays as it is
  auto-login:
    answers:
      used: names the cloud provider in each ImageRepository that relied on the controller's auto-login flags
      unused: leaves those as they are
    default: unused
---
format: 3
fragments:
  # Flux has no conversion webhook. Once a cluster stores a version that lacks a field, the API server prunes that
  # field from every write, so moving it to its successor would change what runs.
  valuesFile:
    - {drop: valuesFile, is: [""], reason: it names no file}
    - question: pruned-fields
      answers:
        keep: [{prepend: valuesFile, to: valuesFiles}]
        drop: [{drop: valuesFile, reason: Flux has been discarding it}]
      unanswered:
        - {manual: valuesFile, code: revived-field, message: "Flux discards it since 2.3, and it would take effect again in valuesFiles"}
  patches:
    - {drop: &patches [patchesStrategicMerge, patchesJson6902], is: [[]], reason: it is empty}
    - question: pruned-fields
      answers:
        # Kustomize applies strategic merge patches, then patches, then JSON patches.
        keep:
          - {prepend: patchesStrategicMerge, to: patches, each: '{"patch": yaml(self)}'}
          - {append: patchesJson6902, to: patches, each: 'self.with({"patch": yaml(self.patch)})'}
        drop: [{drop: *patches, reason: Flux has been discarding it}]
      unanswered:
        - manual: *patches
          code: revived-field
          message: Flux discards it (since 2.0 in a Kustomization, and 2.3 in a HelmRelease), and it would take effect again in patches
  interval:
    - manual: .
      when: '!self.matches(r"^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$")'
      message: later versions take only the units ms, s, m and h
      hint: write it like 90s or 1h30m
  timeout:
    - manual: .
      when: '!self.matches(r"^([0-9]+(\.[0-9]+)?(ms|s|m))+$")'
      message: later versions take only the units ms, s and m
      hint: write it like 90s or 60m

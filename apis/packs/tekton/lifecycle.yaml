format: 3
pack: tekton
group: resolution.tekton.dev
lifecycles:
  ResolutionRequest:
    v1alpha1: {introduced: "0.35", stored: "0.35", deprecated: "0.41"}
    v1beta1: {introduced: "0.41", stored: "0.41"}
---
format: 3
pack: tekton
group: tekton.dev
lifecycles:
  ClusterTask:
    v1alpha1: {removed: "0.39"}
    v1beta1: {stored: "0.30", deprecated: "0.41", removed: "1.0"}
  Condition:
    v1alpha1: {stored: "0.30", removed: "0.37"}
  CustomRun:
    v1beta1: {introduced: "0.42", stored: "0.42"}
  Pipeline:
    v1alpha1: {removed: "0.39"}
    v1beta1: {stored: "0.30", deprecated: "0.50"}
    v1: {introduced: "0.43", stored: "0.49"}
  PipelineResource:
    v1alpha1: {stored: "0.30", removed: "0.46"}
  PipelineRun:
    v1alpha1: {removed: "0.39"}
    v1beta1: {stored: "0.30", deprecated: "0.50"}
    v1: {introduced: "0.43", stored: "0.49"}
  Run:
    v1alpha1: {stored: "0.30", removed: "0.47"}
  StepAction:
    v1alpha1: {introduced: "0.53", stored: "0.53"}
    v1beta1: {introduced: "0.60", stored: "0.60"}
  Task:
    v1alpha1: {removed: "0.39"}
    v1beta1: {stored: "0.30", deprecated: "0.50"}
    v1: {introduced: "0.43", stored: "0.49"}
  TaskRun:
    v1alpha1: {removed: "0.39"}
    v1beta1: {stored: "0.30", deprecated: "0.50"}
    v1: {introduced: "0.43", stored: "0.49"}
  VerificationPolicy:
    v1alpha1: {introduced: "0.43", stored: "0.43"}

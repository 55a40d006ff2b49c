format: 3
pack: tekton
fragments:
  step:
    - {move: resources, to: computeResources}
    - dropEmpty: &containerFields [
        livenessProbe, readinessProbe, startupProbe, lifecycle, ports, terminationMessagePath, terminationMessagePolicy, stdin, stdinOnce, tty]
      is: [null, false, "", [], {}]
    - {manual: *containerFields, message: a step cannot have it in v1, hint: "remove it, or run the container as a sidecar"}

  pipelineResources:
    - {dropEmpty: resources}
    - {manual: resources, message: PipelineResources were removed in 0.46, hint: "use workspaces, params and results, with a task such as git-clone"}

  taskSpec:
    - {use: step, in: ["steps[*]", stepTemplate]}
    - {dropEmpty: stepTemplate.name}
    - {drop: stepTemplate.name, reason: each step has its own name}
    - {move: "sidecars[*].resources", to: "sidecars[*].computeResources"}
    - {use: pipelineResources}

  bundle:
    - {dropEmpty: bundle}
    - manual: bundle
      when: '!has(item.name) || has(item.resolver) || has(item.params)'
      message: a bundle needs a name, and cannot stand beside a resolver
      hint: write the reference with the bundles resolver alone
    - {set: resolver, value: bundles, when: has(item.bundle)}

  resolvedName:
    - drop: name
      when: 'item.?resolver.orValue("") == "bundles" && {"name": "name", "value": self} in item.?params.orValue([])'
      quiet: true
      reason: it is one of the params

  taskRef:
    - {use: bundle}
    - set: params
      expression: '[{"name": "bundle", "value": item.bundle}, {"name": "name", "value": item.?name.orValue("")}, {"name": "kind", "value": "task"}]'
      replaces: bundle
    - {use: resolvedName}

  pipelineRef:
    - {use: bundle}
    - set: params
      expression: '[{"name": "bundle", "value": item.bundle}, {"name": "name", "value": item.?name.orValue("")}, {"name": "kind", "value": "pipeline"}]'
      replaces: bundle
    - {use: resolvedName}

  pipelineSpec:
    - {use: pipelineResources}
    - in: ["tasks[*]", "finally[*]"]
      rules:
        - {use: pipelineResources}
        - {use: taskRef, in: taskRef}
        - {use: taskSpec, in: taskSpec}
        - {use: pipelineRef, in: pipelineRef}
        - manual: pipelineSpec
          stillValid: true
          message: the pack does not convert a pipeline inside a pipeline
          hint: make it a Pipeline of its own, and use pipelineRef
        - {manual: ., when: has(self.conditions), message: conditions were removed in 0.37, hint: use when expressions}

  overrides:
    - {move: "stepOverrides[*].resources", to: "stepOverrides[*].computeResources"}
    - {move: "sidecarOverrides[*].resources", to: "sidecarOverrides[*].computeResources"}
    - {move: stepOverrides, to: stepSpecs}
    - {move: sidecarOverrides, to: sidecarSpecs}

  taskRunStatus:
    - {move: taskResults, to: results}
    - {use: taskSpec, in: taskSpec}
    - {drop: [cloudEvents, resourcesResult], reason: it reports on PipelineResources}
    - {drop: [provenance.configSource, "steps[*].provenance.configSource"], reason: refSource says the same}
---
format: 3
pack: tekton
group: tekton.dev
kind: Task
hub: v1
versions:
  v1beta1:
    - {use: taskSpec, in: spec}
---
format: 3
pack: tekton
group: tekton.dev
kind: TaskRun
hub: v1
versions:
  v1beta1:
    - in: spec
      rules:
        - {use: taskRef, in: taskRef}
        - {use: taskSpec, in: taskSpec}
        - {use: overrides}
        - {use: pipelineResources}
    - {use: taskRunStatus, in: [status, "status.retriesStatus[*]"]}
    # Only v1 has a schema for it. The Go types of both versions require the same fields.
    - {remainder: status.taskSpec}
preconditions:
  - forbid: spec.taskRef.kind
    is: [ClusterTask]
    since: "1.0"
    message: 1.0 removes ClusterTask
    hint: make it a Task, and refer to that with the cluster resolver
---
format: 3
pack: tekton
group: tekton.dev
kind: Pipeline
hub: v1
versions:
  v1beta1:
    - {use: pipelineSpec, in: spec}
preconditions:
  - forbid: ["spec.tasks[*].taskRef.kind", "spec.finally[*].taskRef.kind"]
    is: [ClusterTask]
    since: "1.0"
    message: 1.0 removes ClusterTask
    hint: make it a Task, and refer to that with the cluster resolver
---
format: 3
pack: tekton
group: tekton.dev
kind: PipelineRun
hub: v1
versions:
  v1beta1:
    - in: spec
      rules:
        - {use: pipelineRef, in: pipelineRef}
        - {use: pipelineSpec, in: pipelineSpec}
        - {use: pipelineResources}
        - {move: serviceAccountName, to: taskRunTemplate.serviceAccountName}
        - {move: podTemplate, to: taskRunTemplate.podTemplate}
        - {manual: timeout, when: has(item.timeouts), message: Tekton does not allow it beside timeouts, hint: keep only timeouts}
        - {merge: timeout, to: timeouts.pipeline, wins: source}
        - {manual: ., when: has(self.serviceAccountNames), message: v1 has no serviceAccountNames, hint: give each task its account in taskRunSpecs}
        - {values: status, pairs: [[PipelineRunCancelled, Cancelled]], when: self == "PipelineRunCancelled"}
        - in: taskRunSpecs[*]
          rules:
            - {move: taskServiceAccountName, to: serviceAccountName}
            - {move: taskPodTemplate, to: podTemplate}
            - {use: overrides}
    - in: status
      rules:
        - {move: pipelineResults, to: results}
        - {use: pipelineSpec, in: pipelineSpec}
        - {drop: [taskRuns, runs], reason: "v1 lists the runs in childReferences, and each has its own status"}
        - {drop: provenance.configSource, reason: refSource says the same}
preconditions:
  - forbid: ["spec.pipelineSpec.tasks[*].taskRef.kind", "spec.pipelineSpec.finally[*].taskRef.kind"]
    is: [ClusterTask]
    since: "1.0"
    message: 1.0 removes ClusterTask
    hint: make it a Task, and refer to that with the cluster resolver
---
format: 3
pack: tekton
group: tekton.dev
kind: StepAction
hub: v1beta1
versions:
  v1alpha1: []

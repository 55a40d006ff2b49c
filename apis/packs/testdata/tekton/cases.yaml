name: a Task
input:
  apiVersion: tekton.dev/v1beta1
  kind: Task
  metadata: {name: a}
  spec:
    resources: {}
    stepTemplate: {name: "", resources: {limits: {cpu: 1}}}
    steps: [{name: build, image: golang, resources: {requests: {memory: 1Gi}}, tty: false}]
    sidecars: [{name: db, image: postgres, resources: {limits: {cpu: 1}}, readinessProbe: {tcpSocket: {port: 5432}}}]
output:
  apiVersion: tekton.dev/v1
  kind: Task
  metadata: {name: a}
  spec:
    stepTemplate: {computeResources: {limits: {cpu: 1}}}
    steps: [{name: build, image: golang, computeResources: {requests: {memory: 1Gi}}}]
    sidecars: [{name: db, image: postgres, computeResources: {limits: {cpu: 1}}, readinessProbe: {tcpSocket: {port: 5432}}}]
---
name: a Task that v1 cannot hold
input:
  apiVersion: tekton.dev/v1beta1
  kind: Task
  metadata: {name: a}
  spec:
    resources: {inputs: [{name: source, type: git}]}
    steps: [{name: build, image: golang, tty: true}]
findings:
  - error manual-step spec.resources
  - error manual-step spec.steps[0].tty
---
name: a TaskRun
input:
  apiVersion: tekton.dev/v1beta1
  kind: TaskRun
  metadata: {name: a}
  spec:
    taskRef: {name: build, bundle: "example.org/tasks:1"}
    stepOverrides: [{name: build, resources: {limits: {cpu: 1}}}]
    sidecarOverrides: [{name: db, resources: {limits: {cpu: 2}}}]
  status:
    podName: a
    taskResults: [{name: digest, value: abc}]
    resourcesResult: [{key: commit, value: abc}]
    provenance: {configSource: {uri: a}, refSource: {uri: a}}
    taskSpec: {stepTemplate: {name: base}}
output:
  apiVersion: tekton.dev/v1
  kind: TaskRun
  metadata: {name: a}
  spec:
    taskRef:
      params: [{name: bundle, value: "example.org/tasks:1"}, {name: name, value: build}, {name: kind, value: task}]
      resolver: bundles
    stepSpecs: [{name: build, computeResources: {limits: {cpu: 1}}}]
    sidecarSpecs: [{name: db, computeResources: {limits: {cpu: 2}}}]
  status: {podName: a, results: [{name: digest, value: abc}], provenance: {refSource: {uri: a}}, taskSpec: {stepTemplate: {}}}
findings:
  - warning retired-field status.resourcesResult
  - warning retired-field status.provenance.configSource
  - warning retired-field status.taskSpec.stepTemplate.name
---
name: a Pipeline
input:
  apiVersion: tekton.dev/v1beta1
  kind: Pipeline
  metadata: {name: a}
  spec:
    tasks:
      - {name: inline, taskSpec: {steps: [{image: golang, resources: {limits: {cpu: 1}}}]}}
    finally:
      - {name: notify, taskRef: {name: notify, bundle: ""}}
output:
  apiVersion: tekton.dev/v1
  kind: Pipeline
  metadata: {name: a}
  spec:
    tasks: [{name: inline, taskSpec: {steps: [{image: golang, computeResources: {limits: {cpu: 1}}}]}}]
    finally: [{name: notify, taskRef: {name: notify}}]
---
name: a Pipeline that v1 cannot hold
input:
  apiVersion: tekton.dev/v1beta1
  kind: Pipeline
  metadata: {name: a}
  spec:
    tasks:
      - {name: guarded, taskRef: {name: a}, conditions: [{conditionRef: a}]}
      - {name: nested, pipelineSpec: {tasks: []}}
      - {name: unnamed, taskRef: {bundle: "example.org/tasks:1"}}
findings:
  - error manual-step spec.tasks[0]
  - error manual-step spec.tasks[1].pipelineSpec
  - error manual-step spec.tasks[2].taskRef.bundle
---
name: a reference to a ClusterTask
input:
  apiVersion: tekton.dev/v1beta1
  kind: Pipeline
  metadata: {name: a}
  spec: {tasks: [{name: a, taskRef: {name: a, kind: ClusterTask}}]}
findings:
  - error unmet-precondition spec.tasks[0].taskRef.kind
---
name: a reference to a ClusterTask, for a release that has them
for: "0.65"
input:
  apiVersion: tekton.dev/v1beta1
  kind: Pipeline
  metadata: {name: a}
  spec: {tasks: [{name: a, taskRef: {name: a, kind: ClusterTask}}]}
output:
  apiVersion: tekton.dev/v1
  kind: Pipeline
  metadata: {name: a}
  spec: {tasks: [{name: a, taskRef: {name: a, kind: ClusterTask}}]}
---
name: a PipelineRun
input:
  apiVersion: tekton.dev/v1beta1
  kind: PipelineRun
  metadata: {name: a}
  spec:
    pipelineRef: {name: release, bundle: "example.org/pipelines:1"}
    serviceAccountName: builder
    podTemplate: {nodeSelector: {pool: ci}}
    timeout: 2h
    status: PipelineRunCancelled
    taskRunSpecs:
      - {pipelineTaskName: push, taskServiceAccountName: pusher, taskPodTemplate: {hostNetwork: true}}
  status:
    pipelineResults: [{name: digest, value: abc}]
    taskRuns: {a-push: {pipelineTaskName: push}}
    provenance: {configSource: {uri: a}}
output:
  apiVersion: tekton.dev/v1
  kind: PipelineRun
  metadata: {name: a}
  spec:
    pipelineRef:
      params: [{name: bundle, value: "example.org/pipelines:1"}, {name: name, value: release}, {name: kind, value: pipeline}]
      resolver: bundles
    taskRunTemplate: {serviceAccountName: builder, podTemplate: {nodeSelector: {pool: ci}}}
    timeouts: {pipeline: 2h}
    status: Cancelled
    taskRunSpecs: [{pipelineTaskName: push, serviceAccountName: pusher, podTemplate: {hostNetwork: true}}]
  status: {results: [{name: digest, value: abc}], provenance: {}}
findings:
  - warning retired-field status.taskRuns
  - warning retired-field status.provenance.configSource
---
name: a PipelineRun that v1 cannot hold
input:
  apiVersion: tekton.dev/v1beta1
  kind: PipelineRun
  metadata: {name: a}
  spec: {pipelineRef: {name: a}, timeout: 2h, timeouts: {tasks: 1h}, serviceAccountNames: [{taskName: a, serviceAccountName: b}]}
findings:
  - error manual-step spec
  - error manual-step spec.timeout
---
name: a StepAction
input:
  apiVersion: tekton.dev/v1alpha1
  kind: StepAction
  metadata: {name: a}
  spec: {image: golang}
output:
  apiVersion: tekton.dev/v1beta1
  kind: StepAction
  metadata: {name: a}
  spec: {image: golang}
---
name: a ClusterTask
input:
  apiVersion: tekton.dev/v1beta1
  kind: ClusterTask
  metadata: {name: a}
findings:
  - error manual-step apiVersion

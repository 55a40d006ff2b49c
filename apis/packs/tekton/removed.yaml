format: 3
pack: tekton
group: tekton.dev
kind: ClusterTask
removal:
  message: Task replaces ClusterTask
  hint: make it a Task in a shared namespace, and refer to it with the cluster resolver
---
format: 3
pack: tekton
group: tekton.dev
kind: Condition
removal:
  message: when expressions replace Condition
  hint: run the check as a Task, and test its result in the when of the guarded task
---
format: 3
pack: tekton
group: tekton.dev
kind: PipelineResource
removal:
  message: PipelineResource has no successor
  hint: use workspaces, params and results, with a task such as git-clone
---
format: 3
pack: tekton
group: tekton.dev
kind: Run
removal:
  message: CustomRun replaces Run
  hint: make it a CustomRun, with customRef and customSpec for ref and spec, once the custom task's controller supports that

repository: https://github.com/tektoncd/pipeline
first: "0.30"
paths: [config]
corrections:
  - {kinds: [Task, TaskRun, Pipeline, PipelineRun], versions: [v1beta1], deprecated: "0.50", source: docs/deprecations.md at v1.15.0}
  - {kinds: [ClusterTask], versions: [v1beta1], deprecated: "0.41", source: docs/deprecations.md at v1.15.0}

repository: https://github.com/tektoncd/triggers
first: "0.14"
paths: [config]

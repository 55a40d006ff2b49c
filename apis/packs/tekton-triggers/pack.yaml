format: 3
pack: tekton-triggers
title: Tekton Triggers
guide: https://github.com/tektoncd/triggers/tree/v0.37.0/examples/v1beta1
releases: [
  "0.14", "0.15", "0.16", "0.17", "0.18", "0.19", "0.20", "0.21", "0.22", "0.23", "0.24", "0.25", "0.26", "0.27",
  "0.28", "0.29", "0.30", "0.31", "0.32", "0.33", "0.34", "0.35", "0.36", "0.37"]

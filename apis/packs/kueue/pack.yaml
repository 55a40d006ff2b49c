format: 3
pack: kueue
title: Kueue
releases: [
  "0.6", "0.7", "0.8", "0.9", "0.10", "0.11", "0.12", "0.13", "0.14", "0.15", "0.15.1", "0.16", "0.17", "0.18",
  "0.19"]
guide: https://github.com/kubernetes-sigs/kueue/tree/main/CHANGELOG

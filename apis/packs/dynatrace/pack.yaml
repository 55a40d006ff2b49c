format: 3
pack: dynatrace
title: Dynatrace Operator
guide: https://github.com/Dynatrace/dynatrace-operator/releases
releases: [
  "0.8", "0.9", "0.10", "0.11", "0.12", "0.13", "0.14", "0.15", "1.0", "1.1", "1.1.1", "1.2", "1.3", "1.4",
  "1.5", "1.6", "1.7", "1.8", "1.9", "1.10"]
---
format: 3
pack: dynatrace
group: dynatrace.com
kind: DynaKube
removal:
  message: each version moves fields and turns feature annotations into fields
  hint: apply it under an operator that serves both versions, and copy the new form from kubectl get dynakubes -o yaml

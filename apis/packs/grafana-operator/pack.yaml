format: 3
pack: grafana-operator
title: Grafana Operator
guide: https://github.com/grafana/grafana-operator/blob/master/docs/blog/v4-v5-migration.md
releases: [
  "4.10", "5.0", "5.1", "5.2", "5.3", "5.4", "5.5", "5.6", "5.6.1", "5.7", "5.8", "5.9", "5.10", "5.11",
  "5.12", "5.13", "5.14", "5.15", "5.16", "5.17", "5.18", "5.19", "5.20", "5.21", "5.22", "5.23", "5.24"]
---
format: 3
pack: grafana-operator
group: integreatly.org
kind: Grafana
removal:
  message: release 5 moved it to grafana.integreatly.org/v1beta1, with other fields
  hint: write a new Grafana there, and label it so that dashboards and data sources can select it
---
format: 3
pack: grafana-operator
group: integreatly.org
kinds: [GrafanaDashboard, GrafanaFolder]
removal:
  message: release 5 moved it to grafana.integreatly.org/v1beta1, where it selects its Grafana
  hint: change the apiVersion, add spec.instanceSelector, and rename a dashboard's customFolderName to folder
---
format: 3
pack: grafana-operator
group: integreatly.org
kind: GrafanaDataSource
removal:
  message: GrafanaDatasource in grafana.integreatly.org/v1beta1 replaces it
  hint: write one for each item of spec.datasources, each with a spec.instanceSelector
---
format: 3
pack: grafana-operator
group: integreatly.org
kind: GrafanaNotificationChannel
removal:
  message: release 5 has no notification channels
  hint: write a GrafanaContactPoint and a GrafanaNotificationPolicy in grafana.integreatly.org/v1beta1

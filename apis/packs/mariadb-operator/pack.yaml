format: 3
pack: mariadb-operator
title: MariaDB Operator
guide: https://github.com/mariadb-operator/mariadb-operator/tree/main/docs/releases
releases: [
  "0.0.25", "0.0.26", "0.0.28", "0.0.32", "0.34", "0.35", "0.36", "0.37", "0.38", "25.0", "25.8", "25.8.4", "25.10", "25.10.3",
  "26.3", "26.6"]
---
# 0.0.26 changed the group, and no field of these kinds.
format: 3
pack: mariadb-operator
group: k8s.mariadb.com
kinds: [Backup, Connection, Database, Grant, User]
hub: v1alpha1
versions: {mariadb.mmontes.io/v1alpha1: []}
---
format: 3
pack: mariadb-operator
group: mariadb.mmontes.io
kinds: [MariaDB, MaxScale]
removal:
  message: 0.0.26 moved it to the group k8s.mariadb.com, and the new object must take over the running servers
  hint: follow UPGRADE_v0.0.26.md, whose script also rewrites the storage fields
---
format: 3
pack: mariadb-operator
group: mariadb.mmontes.io
kinds: [Restore, SqlJob]
removal:
  message: 0.0.26 moved it to the group k8s.mariadb.com, where it is a new object and would run again
  hint: delete it if it has done its work; otherwise change the apiVersion to k8s.mariadb.com/v1alpha1

apiVersion: v2
name: crdshift
description: A conversion webhook that loses no data, and a Job that prepares a cluster for an upgrade.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"

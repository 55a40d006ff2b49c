name: a MachineDeployment that only had its apiVersion changed
object:
  apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachineDeployment
  metadata: {name: a}
  spec:
    clusterName: prod
    selector: {}
    strategy: {type: OnDelete}
    template:
      spec:
        clusterName: prod
        bootstrap: {dataSecretName: a}
        infrastructureRef: {apiVersion: example.org/v1, kind: MachineTemplate, name: a}
        nodeDrainTimeout: 5m
findings:
  - error unknown-field spec.strategy
  - error unknown-field spec.template.spec.infrastructureRef.apiVersion
  - error unknown-field spec.template.spec.nodeDrainTimeout

# job.yaml in three shards. completions must be the number after the slash in --shard.
---
# The Jobs have a namespace of their own, so that `kubectl delete -f` on this file cannot delete the webhook.
apiVersion: v1
kind: Namespace
metadata:
  name: crdshift-migrate
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: batch/v1
kind: Job
metadata: {name: crdshift-migrate-sharded, namespace: crdshift-migrate}
spec:
  completionMode: Indexed
  completions: 3
  parallelism: 3
  backoffLimitPerIndex: 6
  podFailurePolicy:
    rules:
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
      # The log lists the objects that could not be migrated. Running again would not change that.
      - {action: FailIndex, onExitCodes: {operator: In, values: [1]}}
  template:
    spec:
      serviceAccountName: crdshift-migrate
      restartPolicy: Never
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: crdshift
          image: crdshift:0.1.0
          args:
            - migrate
            - --shard=$(JOB_COMPLETION_INDEX)/3
            - scheduledsparkapplications.sparkoperator.k8s.io
            - sparkapplications.sparkoperator.k8s.io
          resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 1Gi}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}

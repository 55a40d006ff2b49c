apiVersion: v1
kind: Namespace
metadata:
  name: crdshift-system
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: crdshift}
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    spec:
      serviceAccountName: crdshift
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {}}}
      containers:
        - name: crdshift
          image: crdshift
          imagePullPolicy: IfNotPresent
          args:
            - serve
            - --cluster
            - --listen=:9443
            - --metrics-listen=:8080
            - --shutdown-delay=10s
            - --ca-secret=$(POD_NAMESPACE)/crdshift-ca
            - --host=crdshift.$(POD_NAMESPACE).svc
            - --validating-webhook=crdshift
            - scheduledsparkapplications.sparkoperator.k8s.io
            - sparkapplications.sparkoperator.k8s.io
          env:
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - name: GOMEMLIMIT
              valueFrom: {resourceFieldRef: {resource: limits.memory}}
          ports:
            - {name: https, containerPort: 9443}
            - {name: metrics, containerPort: 8080}
          readinessProbe: {httpGet: {path: /readyz, port: metrics}, periodSeconds: 5, timeoutSeconds: 3}
          livenessProbe: {httpGet: {path: /healthz, port: metrics}, periodSeconds: 10, timeoutSeconds: 5}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 768Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata: {name: crdshift}
spec:
  ports:
    - {name: https, port: 443, targetPort: https}
    - {name: metrics, port: 8080, targetPort: metrics}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: crdshift}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: {matchLabels: {}} # the kustomization fills in every selector
---
# The webhook fills this in. It is created here because the permission to create a Secret cannot be limited to one name.
apiVersion: v1
kind: Secret
metadata: {name: crdshift-ca}

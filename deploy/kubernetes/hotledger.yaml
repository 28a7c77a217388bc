# Two instances on a Redis and a Postgres that you run. Set the image to the one
# that you built from deploy/Dockerfile, and create the secret first:
#
#   kubectl create secret generic hotledger --from-file=api-keys \
#     --from-literal=redis=redis://... --from-literal=postgres=postgres://...
apiVersion: apps/v1
kind: Deployment
metadata:
  name: hotledger
  labels: {app.kubernetes.io/name: hotledger}
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app.kubernetes.io/name: hotledger}
  template:
    metadata:
      labels: {app.kubernetes.io/name: hotledger}
    spec:
      automountServiceAccountToken: false
      # Service links would add HOTLEDGER_* variables, which are read as flags.
      enableServiceLinks: false
      # Longer than the preStop pause and --shutdown-timeout together.
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: hotledger}
      containers:
        - name: hotledger
          image: hotledger:local
          args: [serve, --listen, "0.0.0.0:8080", --api-keys, /etc/hotledger/api-keys]
          env:
            - name: HOTLEDGER_REDIS
              valueFrom:
                secretKeyRef: {name: hotledger, key: redis}
            - name: HOTLEDGER_POSTGRES
              valueFrom:
                secretKeyRef: {name: hotledger, key: postgres}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          lifecycle:
            # Lets the Service drop the pod before it stops listening. Needs Kubernetes 1.30.
            preStop:
              sleep: {seconds: 5}
          resources:
            requests: {cpu: "1", memory: 256Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: keys, mountPath: /etc/hotledger, readOnly: true}
      volumes:
        - name: keys
          secret:
            secretName: hotledger
            defaultMode: 0440
            items:
              - {key: api-keys, path: api-keys}
---
apiVersion: v1
kind: Service
metadata:
  name: hotledger
  labels: {app.kubernetes.io/name: hotledger}
spec:
  selector: {app.kubernetes.io/name: hotledger}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: hotledger
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: hotledger}

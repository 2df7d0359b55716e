apiVersion: v1
kind: Service
metadata:
  name: masktween
spec:
  selector: {app: masktween}
  ports: [{port: 80, targetPort: 8080}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: masktween
spec:
  replicas: 2
  selector:
    matchLabels: {app: masktween}
  template:
    metadata:
      labels: {app: masktween}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: masktween
          image: masktween-serving
          command: [masktween, serve, "models:/masktween-refiner@champion", --host=0.0.0.0]
          env:
            - {name: MLFLOW_TRACKING_URI, value: "http://mlflow.mlflow.svc.cluster.local:5000"}
          # It listens only once a model is loaded.
          startupProbe:
            httpGet: {path: /health, port: 8080}
            periodSeconds: 5
            failureThreshold: 36
          readinessProbe:
            httpGet: {path: /health, port: 8080}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /health, port: 8080}
            timeoutSeconds: 10
          lifecycle:
            preStop:
              sleep: {seconds: 5} # until the service sends it no more
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: masktween
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: masktween}

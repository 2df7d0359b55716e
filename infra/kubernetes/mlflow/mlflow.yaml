apiVersion: v1
kind: ServiceAccount
metadata:
  name: mlflow
---
apiVersion: v1
kind: Service
metadata:
  name: mlflow
spec:
  selector: {app: mlflow}
  ports: [{port: 5000}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mlflow
spec:
  selector:
    matchLabels: {app: mlflow}
  template:
    metadata:
      labels: {app: mlflow}
    spec:
      serviceAccountName: mlflow
      enableServiceLinks: false # they would set MLFLOW_PORT to an address
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: mlflow
          image: masktween # so that the server is of its clients' version
          command: [mlflow, server, --host=0.0.0.0, --port=5000, --workers=2]
          envFrom:
            - configMapRef: {name: mlflow}
            - secretRef: {name: s3, optional: true} # where the pod's identity is not enough
          env:
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: {name: postgres, key: password}
          startupProbe:
            httpGet: {path: /health, port: 5000}
            failureThreshold: 30
          readinessProbe:
            httpGet: {path: /health, port: 5000}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}

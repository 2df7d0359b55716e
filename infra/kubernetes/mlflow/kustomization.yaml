apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: mlflow
resources: [namespace.yaml, postgres.yaml, mlflow.yaml, network.yaml]
configMapGenerator:
  - name: mlflow
    literals:
      - MLFLOW_ARTIFACTS_DESTINATION=s3://masktween/mlflow
      - MLFLOW_BACKEND_STORE_URI=postgresql+psycopg2://mlflow@postgres/mlflow
      - MLFLOW_SERVER_ALLOWED_HOSTS=mlflow.mlflow.svc.cluster.local:5000,localhost:*,127.0.0.1:*
      - MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false
      - MLFLOW_DISABLE_TELEMETRY=true
      - MLFLOW_MODEL_CATALOG_URI=

apiVersion: v1
kind: ServiceAccount
metadata:
  name: masktween-pipeline
---
# The role that a standalone Kubeflow Pipelines gives the pods of its runs.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: masktween-pipeline
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: pipeline-runner}
subjects:
  - {kind: ServiceAccount, name: masktween-pipeline}

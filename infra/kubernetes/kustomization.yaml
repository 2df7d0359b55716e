# Set the image and the bucket in an overlay; see docs/cluster.md. No service leaves the cluster.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [mlflow, pipelines, serving]
images:
  - name: masktween
    newTag: 0.1.0
  - name: masktween-serving
    newTag: 0.1.0

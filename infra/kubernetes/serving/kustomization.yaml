apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: masktween
resources: [namespace.yaml, server.yaml]

"""Compile the DAG for Kubeflow Pipelines on Kubernetes."""

from pathlib import Path
from typing import Any

from kfp import compiler, kubernetes

from masktween.pipelines.train import training_pipeline
from masktween.recipes.recipe import Recipe
from masktween.steps.files import GPUS
from masktween.storage import whole

_SECRETS = (
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "MLFLOW_TRACKING_USERNAME",
    "MLFLOW_TRACKING_PASSWORD",
    "MLFLOW_TRACKING_TOKEN",
)


def compile_pipeline(recipe: Recipe[Any], out: Path) -> Path:
    cluster = recipe.settings.cluster

    def place(task: Any, trains: bool) -> None:
        task.set_container_image(cluster.image)
        task.set_env_variable("MLFLOW_TRACKING_URI", cluster.tracking_uri)
        if cluster.s3_endpoint:
            task.set_env_variable("AWS_ENDPOINT_URL", cluster.s3_endpoint)
        kubernetes.use_secret_as_env(task, cluster.secret, {n: n for n in _SECRETS}, optional=True)
        kubernetes.set_security_context(task, run_as_non_root=True)
        memory = cluster.training_memory if trains else cluster.memory
        task.set_cpu_request(str(cluster.training_cpus if trains else cluster.cpus))
        task.set_memory_request(memory).set_memory_limit(memory)
        task.set_retry(cluster.retries, backoff_duration="30s", backoff_factor=4)
        if trains:
            kubernetes.empty_dir_mount(task, "shm", "/dev/shm", "Memory", cluster.shared_memory)
        if trains and cluster.gpus:
            task.set_env_variable(GPUS, str(cluster.gpus))
            task.set_accelerator_type(cluster.accelerator).set_accelerator_limit(cluster.gpus)
            kubernetes.add_node_selector(task, cluster.node_label, cluster.node_pool)
            kubernetes.add_toleration(task, cluster.taint, "Exists", effect="NoSchedule")

    path = out / "train.yaml"
    with whole(path) as draft:
        compiler.Compiler().compile(training_pipeline(recipe, "/tmp", place), str(draft))
    return path

"""Compile the DAG for Kubeflow Pipelines on Kubernetes."""

from pathlib import Path
from typing import Any

from kfp import compiler, kubernetes

from masktween.pipelines.train import training_pipeline
from masktween.recipes.recipe import Recipe
from masktween.storage import whole


def compile_pipeline(recipe: Recipe[Any], out: Path) -> Path:
    cluster = recipe.settings.cluster

    def place(task: Any, trains: bool) -> None:
        task.set_container_image(cluster.image)
        task.set_env_variable("MLFLOW_TRACKING_URI", cluster.tracking_uri)
        if trains and cluster.gpus:
            task.set_accelerator_type(cluster.accelerator).set_accelerator_limit(cluster.gpus)
            kubernetes.add_node_selector(task, cluster.node_label, cluster.node_pool)
            kubernetes.add_toleration(task, cluster.taint, "Exists", effect="NoSchedule")

    path = out / "train.yaml"
    with whole(path) as draft:
        compiler.Compiler().compile(training_pipeline(recipe, "/tmp", place), str(draft))
    return path

"""Compile a DAG for Kubeflow Pipelines on Kubernetes."""

import inspect
from pathlib import Path
from typing import Any

from kfp import compiler, dsl, kubernetes

from masktween.components.notify import notify_of_failure
from masktween.pipelines.parts import Site
from masktween.registry.outcome import TRACKING_UI
from masktween.settings import ClusterSettings
from masktween.steps.files import GPUS
from masktween.steps.notify import WEBHOOK
from masktween.storage import whole

_SECRETS = (
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "MLFLOW_TRACKING_USERNAME",
    "MLFLOW_TRACKING_PASSWORD",
    "MLFLOW_TRACKING_TOKEN",
    WEBHOOK,
)


class Cluster(Site):
    def __init__(self, settings: ClusterSettings) -> None:
        super().__init__("/tmp")
        self.settings = settings

    def placed(self, task: Any, *, trains: bool = False) -> Any:
        cluster = self.settings
        has_gpus = trains and cluster.gpus
        task.set_container_image((has_gpus and cluster.gpu_image) or cluster.image)
        task.set_env_variable("MLFLOW_TRACKING_URI", cluster.tracking_uri)
        task.set_env_variable(TRACKING_UI, cluster.tracking_ui)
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
        if has_gpus:
            task.set_env_variable(GPUS, str(cluster.gpus))
            task.set_accelerator_type(cluster.accelerator).set_accelerator_limit(cluster.gpus)
            kubernetes.add_node_selector(task, cluster.node_label, cluster.node_pool)
            kubernetes.add_toleration(task, cluster.taint, "Exists", effect="NoSchedule")
        return task

    def watched(self, pipeline: Any) -> Any:
        """The same DAG, with a last task that runs however it ends."""

        def watching(*values: Any) -> None:
            last = notify_of_failure(pipeline=pipeline.name, run=dsl.PIPELINE_JOB_ID_PLACEHOLDER)
            with dsl.ExitHandler(self.uncached(last)):
                pipeline(**dict(zip(own.parameters, values, strict=True)))

        own = inspect.signature(pipeline.pipeline_func)
        watching.__signature__ = own.replace(return_annotation=own.empty)  # type: ignore[attr-defined]
        named = {"name": pipeline.name, "description": pipeline.description}
        return dsl.pipeline(watching, **named, pipeline_root=self.settings.artifacts)

    def compile(self, pipeline: Any, path: Path) -> Path:
        with whole(path) as draft:
            compiler.Compiler().compile(self.watched(pipeline), str(draft))
        return path

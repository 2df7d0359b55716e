"""Compile the DAGs for Kubeflow, and start them there."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from masktween.api.batch import parameters
from masktween.api.models import AnyPath
from masktween.errors import InputError
from masktween.extras import require_extra
from masktween.recipes import chosen, studied
from masktween.settings import Overrides
from masktween.steps.batch.records import Batch
from masktween.storage import is_remote

_RECIPE = "thesis"


def compile(out: AnyPath, *, recipe: str | None = None, settings: Overrides | None = None) -> Path:
    """Write train.yaml and fill.yaml into the folder `out`, and return the first."""
    require_extra("platform", "compile", "kfp")
    from masktween.pipelines.cluster import Cluster
    from masktween.pipelines.fill import filling_pipeline
    from masktween.pipelines.train import training_pipeline

    own = chosen(settings, recipe, _RECIPE)
    cluster = Cluster(own.settings.cluster)
    cluster.compile(filling_pipeline(cluster), Path(out, "fill.yaml"))
    return cluster.compile(training_pipeline(cluster, own), Path(out, "train.yaml"))


def submit(
    *data: str,
    host: str,
    cityscapes: str = "",
    recipe: str | None = None,
    study: str | None = None,
    seeds: int = 1,
    settings: Overrides | None = None,
    name: str = "masktween",
    cron: str | None = None,
    pause: bool = False,
    namespace: str | None = None,
) -> str:
    """Start a run on Kubeflow, or set or pause the schedule `name`. Return what was done.

    With `study`, the run is that of this paper's experiments.
    """
    require_extra("platform", "submit", "kfp")
    from masktween.pipelines.cluster import Cluster
    from masktween.pipelines.study import study_pipeline
    from masktween.pipelines.submitting import Kubeflow
    from masktween.pipelines.train import training_pipeline

    if pause:
        with Kubeflow.at(host, namespace) as kubeflow:
            return kubeflow.pause(name)
    _check_remote(data or [""], cityscapes)
    if study:
        recipes = studied(study, [recipe] if recipe else [], seeds, settings or {})
        pipeline = study_pipeline(cluster := Cluster(recipes[0].settings.cluster), recipes)
    else:
        own = chosen(settings, recipe, _RECIPE)
        pipeline = training_pipeline(cluster := Cluster(own.settings.cluster), own)
    given = {"data": list(data), "cityscapes": cityscapes}
    with Kubeflow.at(host, namespace) as kubeflow:
        return kubeflow.submit(cluster, pipeline, given, name, cron)


def submit_fill(
    frames: str,
    masks: str,
    out: str,
    *,
    host: str,
    boxes: str = "",
    unboxed: bool = False,
    extend: int = 0,
    model: str = "default",
    shards: int = 8,
    settings: Overrides | None = None,
    name: str = "masktween-fill",
    cron: str | None = None,
    namespace: str | None = None,
) -> str:
    """`fill_all` on Kubeflow, once or by a schedule. Of the settings, it reads `cluster`."""
    require_extra("platform", "submit-fill", "kfp")
    from masktween.pipelines.cluster import Cluster
    from masktween.pipelines.fill import filling_pipeline
    from masktween.pipelines.submitting import Kubeflow

    _check_remote([frames, masks, out], boxes)
    options: dict[str, Any] = {"model": model, "extend": extend, "unboxed": unboxed}
    batch = Batch(frames=frames, masks=masks, out=out, boxes=boxes, **options)
    cluster = Cluster(chosen(settings, None, _RECIPE).settings.cluster)
    given = parameters(batch, shards)
    with Kubeflow.at(host, namespace) as kubeflow:
        return kubeflow.submit(cluster, filling_pipeline(cluster), given, name, cron)


def _check_remote(needed: Sequence[str], optional: str) -> None:
    for place in *needed, *filter(None, [optional]):
        if not is_remote(place):
            cause = f"pods cannot read {place}" if place else "a place is missing"
            raise InputError(f"{cause}; give an address such as s3://BUCKET/PREFIX")

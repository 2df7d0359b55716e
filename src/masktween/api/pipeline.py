"""Run or compile the training pipeline."""

import logging
from pathlib import Path

from masktween.api.extras import STEPS_NEED, require_extra
from masktween.api.models import AnyPath
from masktween.errors import InputError
from masktween.recipes import DEFAULT, catalog, resolve
from masktween.registry.outcome import Outcome
from masktween.sample.layout import STILLS, VIDEO, write_sample
from masktween.settings import Overrides
from masktween.storage import localize

log = logging.getLogger(__name__)


def run(
    *data: AnyPath,
    cityscapes: AnyPath | None = None,
    recipe: str | None = None,
    workdir: AnyPath = "runs",
    settings: Overrides | None = None,
) -> Outcome:
    """Train, gate and register a model. Without `data`, on the generated sample."""
    require_extra("platform", "run", "kfp", *STEPS_NEED)
    from masktween.pipelines.local import run_locally

    chosen = resolve(_with_recipe(settings, recipe, DEFAULT))
    folder = Path(workdir).resolve()
    if not data:
        log.info("%-12sno data was given, so this run uses %s", "sample", folder / "sample")
        data = (sample(folder / "sample") / VIDEO,)
        cityscapes = cityscapes or folder / "sample" / STILLS
    stills = _uri(cityscapes, folder) if cityscapes else ""
    return run_locally(chosen, [_uri(one, folder) for one in data], stills, folder)


def compile(out: AnyPath, *, recipe: str | None = None, settings: Overrides | None = None) -> Path:
    """Write the DAG for a cluster into the folder `out`, and return the file."""
    require_extra("platform", "compile", "kfp")
    from masktween.pipelines.cluster import compile_pipeline

    return compile_pipeline(resolve(_with_recipe(settings, recipe, "thesis")), Path(out))


def submit(
    *data: str,
    host: str,
    cityscapes: str = "",
    recipe: str | None = None,
    settings: Overrides | None = None,
    name: str = "masktween",
    cron: str | None = None,
    pause: bool = False,
    namespace: str | None = None,
) -> str:
    """Start a run on Kubeflow, or set or pause the schedule `name`. Return what was done."""
    require_extra("platform", "submit", "kfp")
    from masktween.pipelines.submitting import Kubeflow

    if pause:
        with Kubeflow.at(host, namespace) as kubeflow:
            return kubeflow.pause(name)
    if not data or not all(map(_is_s3, filter(None, (*data, cityscapes)))):
        raise InputError("pods read their data from s3://BUCKET/PREFIX, with no credentials in it")
    chosen = resolve(_with_recipe(settings, recipe, "thesis"))
    with Kubeflow.at(host, namespace) as kubeflow:
        return kubeflow.submit(chosen, {"data": list(data), "cityscapes": cityscapes}, name, cron)


def recipes() -> dict[str, str]:
    """What each recipe is for, by name."""
    return {name: entry["about"] for name, entry in catalog().items()}


def sample(out: AnyPath) -> Path:
    """Generate the sample in the folder `out`, unless it is there already."""
    write_sample(Path(out))
    return Path(out)


def _with_recipe(settings: Overrides | None, recipe: str | None, default: str) -> Overrides:
    return {"recipe": default, **(settings or {}), **({"recipe": recipe} if recipe else {})}


def _is_s3(uri: str) -> bool:
    return uri.startswith("s3://") and "@" not in uri.split("/")[2]


def _uri(data: AnyPath, workdir: Path) -> str:
    if not str(data):
        raise InputError("the data's path is empty")
    if _is_s3(str(data)):
        return str(data)
    folder = localize(str(data)).resolve()
    if workdir.is_relative_to(folder):
        raise InputError(
            f"the work folder {workdir} lies inside the data, whose hash it would change on "
            "every run; give another --workdir"
        )
    return str(folder)

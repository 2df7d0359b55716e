"""Run the training pipeline, or a study, on this machine."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from masktween.api.models import AnyPath
from masktween.errors import InputError
from masktween.extras import STEPS_NEED, require_extra
from masktween.formats.stored import read_stored
from masktween.recipes import DEFAULT, catalog, chosen, studied
from masktween.registry.outcome import Outcome
from masktween.sample.layout import STILLS, VIDEO, write_sample
from masktween.settings import Overrides
from masktween.storage import is_remote, localize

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
    from masktween.pipelines.local import published, run_locally
    from masktween.pipelines.parts import Site
    from masktween.pipelines.train import training_pipeline

    folder = Path(workdir).resolve()
    pipeline = training_pipeline(Site(str(folder)), chosen(settings, recipe, DEFAULT))
    results = run_locally(pipeline, folder, **_inputs(data, cityscapes, folder))
    published(results["report"], folder / "report.html")
    return read_stored(results["outcome"], Outcome)


def study(
    *data: AnyPath,
    paper: str = "thesis",
    recipes: Sequence[str] = (),
    seeds: int = 1,
    cityscapes: AnyPath | None = None,
    workdir: AnyPath = "runs",
    settings: Overrides | None = None,
) -> Path:
    """Run all of a paper's experiments, or these `recipes` of them. Return the report."""
    require_extra("platform", "study", "kfp", "matplotlib", *STEPS_NEED)
    from masktween.pipelines.local import published, run_locally
    from masktween.pipelines.parts import Site
    from masktween.pipelines.study import study_pipeline

    folder = Path(workdir).resolve()
    pipeline = study_pipeline(Site(str(folder)), studied(paper, recipes, seeds, settings or {}))
    (report,) = run_locally(pipeline, folder, **_inputs(data, cityscapes, folder)).values()
    return published(report, folder / "study.html")


def recipes() -> dict[str, str]:
    """What each recipe is for, by name."""
    return {name: entry["about"] for name, entry in catalog().items()}


def sample(out: AnyPath) -> Path:
    """Generate the sample in the folder `out`, unless it is there already."""
    write_sample(Path(out))
    return Path(out)


def _inputs(data: Sequence[AnyPath], cityscapes: AnyPath | None, workdir: Path) -> dict[str, Any]:
    if not data:
        log.info("%-12sno data was given, so this run uses %s", "sample", workdir / "sample")
        data = (sample(workdir / "sample") / VIDEO,)
        cityscapes = cityscapes or workdir / "sample" / STILLS
    stills = _uri(cityscapes, workdir) if cityscapes else ""
    return {"data": [_uri(one, workdir) for one in data], "cityscapes": stills}


def _uri(data: AnyPath, workdir: Path) -> str:
    if not str(data):
        raise InputError("the data's path is empty")
    if is_remote(str(data)):
        return str(data)
    folder = localize(str(data)).resolve()
    if workdir.is_relative_to(folder):
        raise InputError(
            f"the work folder {workdir} lies inside the data, whose hash it would change on "
            "every run; give another --workdir"
        )
    return str(folder)

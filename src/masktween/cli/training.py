"""Commands for those who train models."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from masktween.cli.options import Assignments, Seeds

if TYPE_CHECKING:
    from masktween.registry.outcome import Outcome

REFUSED = 3
_Data = Annotated[
    list[str] | None,
    Option(help="Labels and frames: a folder, or on S3 or in DVC; one or more. Default: a sample."),
]
_Cityscapes = Annotated[str | None, Option(help="Cityscapes, for extra training stills.")]
_Workdir = Annotated[Path, Option(help="Holds the cache, the report and MLflow.")]


def run(
    data: _Data = None,
    cityscapes: _Cityscapes = None,
    recipe: Annotated[str | None, Option(help="Default: tween.")] = None,
    workdir: _Workdir = Path("runs"),
    assignments: Assignments = None,
) -> None:
    """Run the pipeline here: train, evaluate, gate and register. Exits with 3 on a refusal."""
    from masktween import api
    from masktween.settings import parse_assignments

    settings = parse_assignments(assignments or [])
    outcome = api.run(
        *data or (), cityscapes=cityscapes, recipe=recipe, workdir=workdir, settings=settings
    )
    _tell(outcome, workdir)
    if outcome.status == "refused":
        raise Exit(REFUSED)


def _tell(outcome: "Outcome", workdir: Path) -> None:
    print()
    if not outcome.is_new:
        print("This data, code and settings have a version already, so none was registered.")
    print(outcome.told())
    for reason in outcome.reasons:
        print(f"  - {reason}")
    print(f"Champion: {f'version {outcome.champion}' if outcome.champion else 'none yet'}")
    print(f"Model:    models:/{outcome.name}/{outcome.version}")
    print(f"Report:   {workdir / 'report.html'}")
    if outcome.tracking_uri.startswith("http"):
        print(f"MLflow:   {outcome.link}")
    else:
        mlflow = str(Path(sys.executable).with_name("mlflow"))
        ui = shlex.join([mlflow, "ui", "--backend-store-uri", outcome.tracking_uri])
        print(f"MLflow:   http://127.0.0.1:5000 after: MLFLOW_DISABLE_TELEMETRY=true {ui}")


def study(
    data: _Data = None,
    paper: Annotated[str, Option(help="thesis or vistr.")] = "thesis",
    recipe: Annotated[list[str] | None, Option(help="Only these of its recipes.")] = None,
    seeds: Seeds = 1,
    cityscapes: _Cityscapes = None,
    workdir: _Workdir = Path("runs"),
    assignments: Assignments = None,
) -> None:
    """Run a paper's experiments here, and write its tables and figures. Registers nothing."""
    from masktween import api
    from masktween.settings import parse_assignments

    report = api.study(
        *data or (),
        paper=paper,
        recipes=recipe or (),
        seeds=seeds,
        cityscapes=cityscapes,
        workdir=workdir,
        settings=parse_assignments(assignments or []),
    )
    print(f"Report: {report}")


def recipes(
    name: Annotated[str | None, Argument(help="Show this recipe's settings.")] = None,
    assignments: Assignments = None,
) -> None:
    """List the recipes, or one recipe's settings."""
    import json

    from masktween import api
    from masktween.recipes import resolve
    from masktween.settings import flattened, parse_assignments

    if name:
        recipe = resolve({**parse_assignments(assignments or []), "recipe": name})
        for key, value in flattened(recipe.settings.model_dump()).items():
            print(f"{key}={json.dumps(value)}")
    else:
        for listed, about in api.recipes().items():
            print(f"{listed:<20}{about}")


def sample(out: Annotated[Path, Option(help="A new folder.")]) -> None:
    """Generate the sample: clips, stills, and keyframes to try `fill` on."""
    from masktween import api

    print(api.sample(out))


def stage(name: Annotated[str, Argument(help="As in dvc.yaml.")]) -> None:
    """Run one step from params.yaml. This is what `dvc repro` calls."""
    from masktween.extras import STEPS_NEED, require_extra

    require_extra("platform", "stage", *STEPS_NEED)
    from masktween.api import stages

    stages.stage(name)

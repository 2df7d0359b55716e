"""Commands for those who train models."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

if TYPE_CHECKING:
    from masktween.registry.outcome import Outcome

REFUSED = 3
_Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting; `recipes NAME` lists them."),
]


def run(
    data: Annotated[
        list[str] | None,
        Option(help="Labels and frames, as a folder or s3:// URI; one or more. Default: a sample."),
    ] = None,
    cityscapes: Annotated[str | None, Option(help="Cityscapes, for extra training stills.")] = None,
    recipe: Annotated[str | None, Option(help="Default: tween.")] = None,
    workdir: Annotated[Path, Option(help="Holds the cache, the report and MLflow.")] = Path("runs"),
    assignments: _Assignments = None,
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
    result = {"promoted": "was promoted", "passed": "passed the gate", "refused": "was refused"}
    print()
    if not outcome.is_new:
        print("This data, code and settings have a version already, so none was registered.")
    print(f"{outcome.name} version {outcome.version} {result[outcome.status]}.")
    for reason in outcome.reasons:
        print(f"  - {reason}")
    print(f"Champion: {f'version {outcome.champion}' if outcome.champion else 'none yet'}")
    print(f"Model:    models:/{outcome.name}/{outcome.version}")
    print(f"Report:   {workdir / 'report.html'}")
    if outcome.tracking_uri.startswith("http"):
        print(f"MLflow:   {outcome.tracking_uri}, run {outcome.run_id}")
    else:
        mlflow = str(Path(sys.executable).with_name("mlflow"))
        ui = shlex.join([mlflow, "ui", "--backend-store-uri", outcome.tracking_uri])
        print(f"MLflow:   http://127.0.0.1:5000 after: MLFLOW_DISABLE_TELEMETRY=true {ui}")


def compile(
    out: Annotated[Path, Option(help="A folder for train.yaml.")],
    recipe: Annotated[str | None, Option(help="Default: thesis.")] = None,
    assignments: _Assignments = None,
) -> None:
    """Write the pipeline for a Kubeflow cluster, with training on GPU nodes."""
    from masktween import api
    from masktween.settings import parse_assignments

    print(api.compile(out, recipe=recipe, settings=parse_assignments(assignments or [])))


def submit(
    host: Annotated[str, Option(envvar="KF_PIPELINES_ENDPOINT", help="Kubeflow Pipelines' API.")],
    data: Annotated[list[str] | None, Option(help="s3://BUCKET/PREFIX; one or more.")] = None,
    cityscapes: Annotated[str, Option(help="Cityscapes on S3.")] = "",
    recipe: Annotated[str | None, Option(help="Default: thesis.")] = None,
    name: Annotated[str, Option(help="Of the run or the schedule.")] = "masktween",
    cron: Annotated[str | None, Option(help="Run again and again, as in '0 2 * * *'.")] = None,
    pause: Annotated[bool, Option("--pause", help="Pause the schedule of that name.")] = False,
    namespace: Annotated[str | None, Option(help="Yours, on a multi-user Kubeflow.")] = None,
    assignments: _Assignments = None,
) -> None:
    """Upload the pipeline to Kubeflow, and start a run or replace a schedule."""
    from masktween import api
    from masktween.settings import parse_assignments

    print(
        api.submit(
            *data or (),
            host=host,
            cityscapes=cityscapes,
            recipe=recipe,
            settings=parse_assignments(assignments or []),
            name=name,
            cron=cron,
            pause=pause,
            namespace=namespace,
        )
    )


def recipes(
    name: Annotated[str | None, Argument(help="Show this recipe's settings.")] = None,
) -> None:
    """List the recipes, or one recipe's settings."""
    import json

    from masktween import api
    from masktween.recipes import resolve
    from masktween.settings import flattened

    if name:
        for key, value in flattened(resolve({"recipe": name}).settings.model_dump()).items():
            print(f"{key}={json.dumps(value)}")
    else:
        for recipe, about in api.recipes().items():
            print(f"{recipe:<14}{about}")


def sample(out: Annotated[Path, Option(help="A new folder.")]) -> None:
    """Generate the sample: clips, stills, and keyframes to try `fill` on."""
    from masktween import api

    print(api.sample(out))


def stage(name: Annotated[str, Argument(help="As in dvc.yaml.")]) -> None:
    """Run one step from params.yaml. This is what `dvc repro` calls."""
    from masktween.api.extras import STEPS_NEED, require_extra

    require_extra("platform", "stage", *STEPS_NEED)
    from masktween.api import stages

    stages.stage(name)

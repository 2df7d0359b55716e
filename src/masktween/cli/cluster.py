"""Commands for platform teams."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from masktween.cli.options import Assignments, Extend, Model, Seeds, Unboxed, Workdir, tell

_Host = Annotated[str, Option(envvar="KF_PIPELINES_ENDPOINT", help="Kubeflow Pipelines' API.")]
_Recipe = Annotated[str | None, Option(help="Default: thesis.")]
_Name = Annotated[str, Option(help="Of the run or the schedule.")]
_Cron = Annotated[str | None, Option(help="Run again and again, as in '0 2 * * *'.")]
_Namespace = Annotated[str | None, Option(help="Yours, on a multi-user Kubeflow.")]
_Frames = Annotated[str, Argument(help="Holds a video or a folder of images for each clip.")]
_Masks = Annotated[str, Option(help="Holds each clip's keyframes, under its name.")]
_Boxes = Annotated[str, Option(help="Holds each clip's boxes, under its name.")]
_Out = Annotated[str, Option(help="For each clip's labels, and report.json.")]
_Shards = Annotated[int, Option(help="Tasks that share out the clips.")]
_FAILURES_TOLD = 20


def compile(
    out: Annotated[Path, Option(help="A folder for train.yaml and fill.yaml.")],
    recipe: _Recipe = None,
    assignments: Assignments = None,
) -> None:
    """Write the pipelines for a Kubeflow cluster, with training on GPU nodes."""
    given = _arguments(locals())
    from masktween import api

    print(api.compile(**given))


def submit(
    host: _Host,
    data: Annotated[list[str] | None, Option(help="On S3 or in DVC; one or more.")] = None,
    cityscapes: Annotated[str, Option(help="Cityscapes, likewise.")] = "",
    recipe: _Recipe = None,
    study: Annotated[str | None, Option(help="Run this paper's study instead.")] = None,
    seeds: Seeds = 1,
    name: _Name = "masktween",
    cron: _Cron = None,
    pause: Annotated[bool, Option("--pause", help="Pause the schedule of that name.")] = False,
    namespace: _Namespace = None,
    assignments: Assignments = None,
) -> None:
    """Upload the pipeline to Kubeflow, and start a run or replace a schedule."""
    given = _arguments(locals())
    from masktween import api

    print(api.submit(*given.pop("data") or (), **given))


def fill_all(
    frames: _Frames,
    masks: _Masks,
    out: _Out,
    boxes: _Boxes = "",
    unboxed: Unboxed = False,
    extend: Extend = 0,
    model: Model = "default",
    shards: _Shards = 2,
    workdir: Workdir = Path("runs"),
) -> None:
    """Fill every clip of a folder or S3 prefix that is not up to date. Exits with 2 if any fail."""
    given = dict(locals())
    from masktween import api

    done = api.fill_all(**given)
    print(f"Filled {done.masks:,} masks in {done.filled:,} clips with {done.model}: {out}")
    print(f"{done.unchanged:,} clips were up to date, and {len(done.failed):,} failed.")
    tell([f"{clip}: {cause}" for clip, cause in done.failed.items()][:_FAILURES_TOLD])
    if done.failed:
        raise Exit(2)


def submit_fill(
    frames: _Frames,
    masks: _Masks,
    out: _Out,
    host: _Host,
    boxes: _Boxes = "",
    unboxed: Unboxed = False,
    extend: Extend = 0,
    model: Model = "default",
    shards: _Shards = 8,
    name: _Name = "masktween-fill",
    cron: _Cron = None,
    namespace: _Namespace = None,
    assignments: Assignments = None,
) -> None:
    """Start `fill-all` on Kubeflow, or replace a schedule of it."""
    given = _arguments(locals())
    from masktween import api

    print(api.submit_fill(**given))


def _arguments(options: dict[str, Any]) -> dict[str, Any]:
    from masktween.settings import parse_assignments

    given = dict(options)
    return {"settings": parse_assignments(given.pop("assignments") or []), **given}

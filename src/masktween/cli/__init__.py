"""The `masktween` command. Each part imports what it needs only once it runs, so help is quick."""

import logging
import sys

import typer

from masktween.cli import cluster, labelling, registry, training
from masktween.errors import InputError, StepError

app = typer.Typer(
    help="Draw instance masks on some video frames; masktween fills in the rest.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _command in (
    labelling.fill,
    labelling.propose,
    labelling.estimate,
    labelling.score,
    labelling.convert,
    training.run,
    training.study,
    cluster.compile,
    cluster.submit,
    cluster.fill_all,
    cluster.submit_fill,
    registry.serve,
    registry.rollback,
    registry.lineage,
    training.recipes,
    training.sample,
    training.stage,
):
    app.command()(_command)


def main(arguments: list[str] | None = None) -> None:
    log = logging.getLogger("masktween")
    log.handlers, log.propagate = [logging.StreamHandler(sys.stderr)], False
    log.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="masktween")
    except (InputError, OSError, StepError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1 if isinstance(error, StepError) else 2)

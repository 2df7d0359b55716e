"""How a component tells of its progress: marked lines in its log, which a local run picks out."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from masktween.errors import InputError
from masktween.settings import flattened
from masktween.storage import write_text

PROGRESS, FAULT = "masktween | ", "masktween error | "


@contextmanager
def announced(step: str) -> Iterator[None]:
    """Bad input ends the task with its message and exit status 2, not with a traceback."""
    log = logging.getLogger("masktween")
    handler = logging.StreamHandler(sys.stdout)
    handler.setFormatter(logging.Formatter(f"{PROGRESS}{step:<11} %(message)s"))
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.INFO)
    started = time.monotonic()
    try:
        yield
    except (InputError, OSError) as error:
        for line in str(error).split("\n"):
            print(f"{FAULT}{line}", flush=True)
        raise SystemExit(2) from None
    log.info("done in %.0f s", time.monotonic() - started)


def show_metrics(artifact: Any, nested: dict[str, Any]) -> None:
    """Show them in KFP's UI. A Metrics artifact with no file would never be found in the cache."""
    values = flattened(nested)
    for name, value in values.items():
        artifact.log_metric(name, value)
    write_text(Path(artifact.path), "".join(f"{name}\t{value}\n" for name, value in values.items()))


def show_run(artifact: Any, text: str, link: str) -> None:
    """KFP's UI shows a Markdown artifact."""
    artifact.uri += ".md"
    write_text(Path(artifact.path), f"{text}\n\n[The run in MLflow]({link})\n")

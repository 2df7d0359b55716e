"""Run the DAG on this machine with `kfp.local`, one process a step."""

import io
import re
import shlex
import shutil
import sys
import tempfile
import warnings
from contextlib import redirect_stdout
from datetime import datetime
from pathlib import Path
from typing import Any, TextIO
from unittest.mock import patch

from kfp import local
from kfp.local import logging_utils, subprocess_task_handler

from masktween.components.progress import FAULT, PROGRESS
from masktween.errors import InputError, StepError
from masktween.formats.stored import read_stored
from masktween.pipelines.train import training_pipeline
from masktween.recipes.recipe import Recipe
from masktween.registry.outcome import Outcome
from masktween.storage import whole

REPORT = "report.html"


def run_locally(recipe: Recipe[Any], data: list[str], cityscapes: str, workdir: Path) -> Outcome:
    pipeline = training_pipeline(recipe, str(workdir))
    transcript = workdir / "logs" / f"{datetime.now():%Y-%m-%d-%H%M%S}.log"
    transcript.parent.mkdir(parents=True, exist_ok=True)
    with (
        transcript.open("a", encoding="utf-8", buffering=1) as file,
        redirect_stdout(sieve := _Sieve(file, recipe.stages)),
        patch.object(subprocess_task_handler, "replace_python_executable", _with_interpreter),
        logging_utils.local_logger_context(),  # without which KFP does not tell of cache hits
        warnings.catch_warnings(action="ignore"),  # of what only a cluster acts on
        tempfile.TemporaryDirectory() as workspace,
    ):
        runner = local.SubprocessRunner(use_venv=False)
        local.init(runner, str(workdir / "pipeline"), workspace, enable_caching=True)
        try:
            results = pipeline(data=data, cityscapes=cityscapes).outputs
        except RuntimeError as error:
            if sieve.faults:
                raise InputError("\n".join(sieve.faults)) from None
            raise StepError(f"a step failed; its output is in {transcript}") from error
    with whole(workdir / REPORT) as draft:
        shutil.copyfile(results["report"].path, draft)
    return read_stored(Path(results["outcome"].path), Outcome)


def _with_interpreter(command: list[str], python: str) -> list[str]:
    """KFP's own version also rewrites "python3" in paths and values, and breaks on a space."""
    shell, option, script, *arguments = command
    return [shell, option, script.replace("python3", shlex.quote(python)), *arguments]


class _Sieve(io.TextIOBase):
    """Keeps all output in a file, and passes on what a person wants to see."""

    def __init__(self, file: TextIO, stages: tuple[str, ...]) -> None:
        self.faults: list[str] = []
        self._file, self._pending = file, ""
        # KFP numbers the tasks that share a component: train, train-2, ...
        self._steps = {f"train-{number}": stage for number, stage in enumerate(stages, 1)}
        self._steps |= {"train": stages[0], "merge-cityscapes": "merge", "halt-if-invalid": ""}

    def write(self, text: str) -> int:
        self._file.write(text)
        *lines, self._pending = (self._pending + text).split("\n")
        for line in lines:
            if FAULT in line:
                self.faults.append(line.partition(FAULT)[2])
            elif PROGRESS in line:
                print(line.partition(PROGRESS)[2], file=sys.stderr)
            elif (hit := re.search(r"Task (\S+) cache hit", line)) and (
                step := self._steps.get(hit[1], hit[1])
            ):
                print(f"{step:<12}unchanged, so taken from the cache", file=sys.stderr)
        return len(text)

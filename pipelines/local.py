"""Run a DAG on this machine with `kfp.local`, one process a step."""

import io
import re
import shlex
import shutil
import sys
import tempfile
import threading
import warnings
from contextlib import nullcontext, redirect_stdout
from datetime import datetime
from pathlib import Path
from typing import Any, TextIO
from unittest.mock import patch

from kfp import local
from kfp.local import logging_utils, subprocess_task_handler

from masktween.components.progress import FAULT, PROGRESS
from masktween.errors import InputError, StepError
from masktween.steps.notify import notify
from masktween.storage import whole


def run_locally(pipeline: Any, workdir: Path, **parameters: Any) -> dict[str, Path]:
    """Return where its outputs lie."""
    transcript = workdir / "logs" / f"{datetime.now():%Y-%m-%d-%H%M%S}.log"
    transcript.parent.mkdir(parents=True, exist_ok=True)
    tasks = pipeline.pipeline_spec.root.dag.tasks
    titles = {name: task.task_info.name for name, task in tasks.items()}
    with (
        transcript.open("a", encoding="utf-8", buffering=1) as file,
        redirect_stdout(sieve := _Sieve(file, titles)),
        patch.object(subprocess_task_handler, "replace_python_executable", _with_interpreter),
        # KFP's replaces `print`, which tasks that run side by side then fail to put back.
        patch.object(logging_utils, "indented_print", nullcontext),
        logging_utils.local_logger_context(),  # without which KFP does not tell of cache hits
        warnings.catch_warnings(action="ignore"),  # of what only a cluster acts on
        tempfile.TemporaryDirectory() as workspace,
    ):
        runner = local.SubprocessRunner(use_venv=False)
        local.init(runner, str(workdir / "pipeline"), workspace, enable_caching=True)
        try:
            results = pipeline(**parameters).outputs
        except RuntimeError as error:
            notify("failed", f"{pipeline.name} ended as FAILED", run=transcript.stem)
            if sieve.faults:
                raise InputError("\n".join(dict.fromkeys(sieve.faults))) from None
            raise StepError(f"a step failed; its output is in {transcript}") from error
    return {name: Path(artifact.path) for name, artifact in results.items()}


def published(artifact: Path, path: Path) -> Path:
    with whole(path) as draft:
        shutil.copyfile(artifact, draft)
    return path


def _with_interpreter(command: list[str], python: str) -> list[str]:
    """KFP's own version also rewrites "python3" in paths and values, and breaks on a space."""
    shell, option, script, *arguments = command
    return [shell, option, script.replace("python3", shlex.quote(python)), *arguments]


class _Sieve(io.TextIOBase):
    """Keeps all output in a file, and passes on what a person wants to see."""

    def __init__(self, file: TextIO, titles: dict[str, str]) -> None:
        self.faults: list[str] = []
        self._file, self._titles = file, titles
        self._pending: dict[int, str] = {}  # by thread, as a loop's tasks run side by side

    def write(self, text: str) -> int:
        self._file.write(text)
        own = threading.get_ident()
        *lines, self._pending[own] = (self._pending.get(own, "") + text).split("\n")
        for line in lines:
            if FAULT in line:
                self.faults.append(line.partition(FAULT)[2])
            elif PROGRESS in line:
                print(line.partition(PROGRESS)[2], file=sys.stderr)
            elif (hit := re.search(r"Task (\S+) cache hit", line)) and not hit[1].startswith(
                ("halt", "gather")
            ):
                step = self._titles[hit[1]].removeprefix("train-").removesuffix("-cityscapes")
                print(f"{step:<11} unchanged, so taken from the cache", file=sys.stderr)
        return len(text)

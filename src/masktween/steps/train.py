"""Train one of a recipe's stages."""

import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from zlib import crc32

import pandas as pd
import torch

from masktween.datasets.index import Index
from masktween.errors import InputError
from masktween.models.folder import weights_digest
from masktween.models.weights import best_device
from masktween.recipes.recipe import Job, Recipe
from masktween.registry.naming import named_folder
from masktween.steps.files import GPUS, HISTORY
from masktween.storage import code_digest, digest, value_digest, whole, write_text
from masktween.training.checkpoint import Checkpoint, Epoch
from masktween.training.loop import Rig
from masktween.training.processes import in_processes, place

log = logging.getLogger(__name__)


def train(
    recipe: Recipe[Any], stage: str, index: Path, earlier: Path | None, out: Path, workdir: Path
) -> dict[str, float]:
    """Write a model folder with the loss curves of every stage so far; return the best epoch."""
    training = recipe.settings.training
    processes = _processes(training.processes)
    log.info("training on %s%s", best_device(), f", in {processes} processes" * (processes > 1))
    with (
        _start(recipe, earlier, workdir) as start,
        Index.read(index).unpacked("train") as data,
        whole(out, replaces_folder=True) as draft,
    ):
        # Named after all that shapes the training, so that only the very same one resumes.
        weights = start and weights_digest(start)
        identity = [recipe.sections(stage), training.precision, processes, digest(index), weights]
        name = f"{stage}-{value_digest([identity, code_digest()])[:16]}.checkpoint"
        checkpoint = Checkpoint(training.checkpoints or str(workdir / "checkpoints"), name)
        job = Job(stage, data, start, draft, Rig(checkpoint, training.precision))
        history = pd.DataFrame(in_processes(partial(_train, recipe, job), processes))
        if earlier:
            shutil.copytree(earlier / HISTORY, draft / HISTORY, dirs_exist_ok=True)
        write_text(draft / HISTORY / f"{stage}.csv", history.to_csv(index=False))
    checkpoint.discard()
    best = history.loc[history["holdout_loss"].idxmin()]
    log.info("kept epoch %d of %d", best["epoch"], len(history))
    return {name: float(best[name]) for name in ("epoch", "train_loss", "holdout_loss")}


def _processes(wanted: int | None) -> int:
    given, seen = int(os.environ.get(GPUS, 0)), torch.cuda.device_count()
    if seen < given:
        raise InputError(
            f"this step was given {given} GPUs and sees {seen}; check the node's driver"
        )
    if seen and wanted and seen < wanted:
        raise InputError(f"training.processes is {wanted}, and there are {seen} GPUs")
    return wanted or seen or 1


def _train(recipe: Recipe[Any], job: Job) -> list[Epoch]:
    torch.set_flush_denormal(True)  # sharp attention makes many, and some CPUs crawl on them
    # A run that goes on from another must not draw that one's examples again.
    torch.manual_seed(recipe.settings.seed + crc32((recipe.registered_start or "").encode()))
    with tempfile.TemporaryDirectory() as scratch:
        return recipe.train(job._replace(out=Path(scratch)) if place()[0] else job)


@contextmanager
def _start(recipe: Recipe[Any], earlier: Path | None, workdir: Path) -> Iterator[Path | None]:
    if earlier or not recipe.registered_start:
        yield earlier
        return
    log.info("starting from %s", recipe.registered_start)
    with named_folder(recipe.registered_start, workdir) as folder:
        yield folder

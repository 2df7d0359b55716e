"""Train one of a recipe's stages."""

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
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
from masktween.steps.files import GPUS, HISTORY
from masktween.storage import code_digest, digest, write_text

log = logging.getLogger(__name__)


def train(
    recipe: Recipe[Any], stage: str, index: Path, earlier: Path | None, out: Path, workdir: Path
) -> dict[str, float]:
    """Write a model folder with the loss curves of every stage so far; return the best epoch."""
    given, seen = int(os.environ.get(GPUS, 0)), torch.cuda.device_count()
    if seen < given:
        raise InputError(
            f"this step was given {given} GPUs and sees {seen}; check the node's driver"
        )
    log.info("training on %s", best_device())
    torch.set_flush_denormal(True)  # sharp attention makes many, and some CPUs crawl on them
    with _start(recipe, earlier, workdir) as start, Index.read(index).unpacked("train") as data:
        checkpoint = _checkpoint(recipe, stage, index, start, workdir)
        # A run that goes on from another must not draw that one's examples again.
        torch.manual_seed(recipe.settings.seed + crc32((recipe.registered_start or "").encode()))
        history = pd.DataFrame(recipe.train(Job(stage, data, start, out, checkpoint)))
    if earlier:
        shutil.copytree(earlier / HISTORY, out / HISTORY, dirs_exist_ok=True)
    write_text(out / HISTORY / f"{stage}.csv", history.to_csv(index=False))
    checkpoint.unlink(missing_ok=True)
    best = history.loc[history["holdout_loss"].idxmin()]
    log.info("kept epoch %d of %d", best["epoch"], len(history))
    return {name: float(best[name]) for name in ("epoch", "train_loss", "holdout_loss")}


@contextmanager
def _start(recipe: Recipe[Any], earlier: Path | None, workdir: Path) -> Iterator[Path | None]:
    if earlier or not recipe.registered_start:
        yield earlier
        return
    from masktween.registry.client import registered_folder

    log.info("starting from %s", recipe.registered_start)
    with registered_folder(recipe.registered_start, workdir) as folder:
        yield folder


def _checkpoint(
    recipe: Recipe[Any], stage: str, index: Path, start: Path | None, workdir: Path
) -> Path:
    """Named after all that shapes the training, so that only the very same one resumes."""
    weights = start and weights_digest(start)
    identity = json.dumps([recipe.sections(stage), digest(index), weights, code_digest()])
    name = hashlib.sha256(identity.encode()).hexdigest()[:16]
    return workdir / "checkpoints" / f"{stage}-{name}.safetensors"

"""Train one of a recipe's stages."""

import logging
import shutil
from pathlib import Path
from typing import Any

import pandas as pd
import torch

from masktween.datasets.index import Index
from masktween.models.folder import best_device
from masktween.recipes.recipe import Recipe
from masktween.steps.files import HISTORY
from masktween.storage import write_text

log = logging.getLogger(__name__)


def train(
    recipe: Recipe[Any], stage: str, index: Path, earlier: Path | None, out: Path
) -> dict[str, float]:
    """Write a model folder with the loss curves of every stage so far; return the best epoch."""
    log.info("training on %s", best_device())
    torch.manual_seed(recipe.settings.seed)
    history = pd.DataFrame(recipe.train(stage, Index.read(index), earlier, out))
    if earlier:
        shutil.copytree(earlier / HISTORY, out / HISTORY, dirs_exist_ok=True)
    write_text(out / HISTORY / f"{stage}.csv", history.to_csv(index=False))
    best = history.loc[history["holdout_loss"].idxmin()]
    log.info("kept epoch %d of %d", best["epoch"], len(history))
    return {name: float(best[name]) for name in ("epoch", "train_loss", "holdout_loss")}

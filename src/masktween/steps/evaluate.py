"""Score the candidate, its variants and the recipe's baselines on val and test."""

import json
import logging
from pathlib import Path
from typing import Any

import pandas as pd

from masktween.datasets.index import Index
from masktween.metrics.tables import CANDIDATE, summaries
from masktween.recipes.recipe import Recipe
from masktween.reports.evaluation import write_report
from masktween.steps.files import METRICS, SCORES
from masktween.storage import write_text

log = logging.getLogger(__name__)


def evaluate(
    recipe: Recipe[Any], index_folder: Path, model: Path, out: Path, report: Path
) -> dict[str, Any]:
    """Return J and F by split and model. The files hold those by size as well."""
    index = Index.read(index_folder)
    fillers = {**recipe.baselines(index), **recipe.variants(model), CANDIDATE: recipe.load(model)}
    val, test = (recipe.score(fillers, index, split) for split in ("val", "test"))
    scores = pd.concat([val, test], ignore_index=True) if len(test) else val
    found = summaries(scores)
    write_text(out / METRICS, json.dumps(found, indent=2) + "\n")
    scores.to_parquet(out / SCORES, index=False)
    write_report(scores, index, recipe.settings, report)
    for name, parts in found["val"].items():
        log.info("val %-14s J %.2f  F %.2f", name, parts["all"]["J"], parts["all"]["F"])
    return {
        split: {name: {key: parts["all"][key] for key in "JF"} for name, parts in models.items()}
        for split, models in found.items()
    }

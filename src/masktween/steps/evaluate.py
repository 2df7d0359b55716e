"""Score the candidate, its variants and the recipe's baselines on val and test."""

import json
import logging
from pathlib import Path
from typing import Any

import pandas as pd

from masktween.datasets.index import Index
from masktween.metrics.tables import CANDIDATE
from masktween.metrics.verdict import OVERALL
from masktween.recipes.recipe import Recipe
from masktween.steps.files import METRICS, SCORES
from masktween.storage import write_text

log = logging.getLogger(__name__)


def evaluate(
    recipe: Recipe[Any], index_folder: Path, model: Path, out: Path, report: Path
) -> dict[str, Any]:
    """Return the main measures by split and model. The files hold the rest."""
    index = Index.read(index_folder)
    models = {**recipe.baselines(index), **recipe.variants(model), CANDIDATE: recipe.load(model)}
    val, test = (recipe.score(models, index, split) for split in ("val", "test"))
    scores = pd.concat([val, test], ignore_index=True) if len(test) else val
    found = recipe.summaries(scores)
    write_text(out / METRICS, json.dumps(found, indent=2) + "\n")
    scores.to_parquet(out / SCORES, index=False)
    recipe.write_report(scores, index, model, report)
    main = {
        split: {
            name: {k: parts[OVERALL][k] for k in recipe.headline} for name, parts in own.items()
        }
        for split, own in found.items()
    }
    for name, values in main["val"].items():
        log.info("val %-16s %s", name, "  ".join(f"{k} {v:.2f}" for k, v in values.items()))
    return main

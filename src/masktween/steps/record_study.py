"""Write a study's page, and record it in MLflow: a run, with a nested one for each trial."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from masktween.datasets.index import Index
from masktween.recipes.recipe import Recipe
from masktween.registry.client import Registry
from masktween.registry.tracking import Run
from masktween.reports.study import Results
from masktween.steps.files import CURVES, SCORES
from masktween.steps.notify import notify
from masktween.storage import code_digest


def record_study(
    recipes: Sequence[Recipe[Any]], index_folder: Path, folder: Path, report: Path, workdir: Path
) -> str:
    """Return a link to the run."""
    index = Index.read(index_folder)
    results = Results(pd.read_parquet(folder / SCORES), pd.read_parquet(folder / CURVES))
    recipes[0].write_study(results, index, report)
    with (
        Registry.opened(workdir) as registry,
        Run(registry, "study", {"code.hash": code_digest()}).active() as run,
    ):
        for name, source in index.sources.items():
            run.dataset(name, source)
        run.files({"study.html": report, SCORES: folder / SCORES, CURVES: folder / CURVES})
        for recipe in recipes:
            name, seed = recipe.settings.recipe, recipe.settings.seed
            scores, curves = (t[(t["recipe"] == name) & (t["seed"] == seed)] for t in results)
            with run.nested(f"{name}, seed {seed}") as trial:
                trial.parameters(recipe.settings.decisive())
                trial.metrics(recipe.summaries(scores))
                for row in curves.itertuples():
                    losses = {"train_loss": row.train_loss, "holdout_loss": row.holdout_loss}
                    trial.metrics({row.stage: losses}, row.epoch)
    notify("studied", f"a study of {len(recipes)} trials is done", link=run.link)
    return run.link

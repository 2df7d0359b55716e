"""Add one trial's scores and loss curves to those of a study."""

from pathlib import Path

import pandas as pd

from masktween.steps.files import CURVES, HISTORY, SCORES
from masktween.storage import listing, whole


def gather(
    recipe: str, seed: int, model: Path, evaluation: Path, earlier: Path | None, out: Path
) -> None:
    curves = [pd.read_csv(path).assign(stage=path.stem) for path in listing(model / HISTORY)]
    scores = pd.read_parquet(evaluation / SCORES).drop(columns="counts", errors="ignore")
    for name, table in (SCORES, scores), (CURVES, pd.concat(curves)):
        before = [pd.read_parquet(earlier / name)] if earlier else []
        with whole(out / name) as draft:
            pd.concat([*before, table.assign(recipe=recipe, seed=seed)]).to_parquet(
                draft, index=False
            )

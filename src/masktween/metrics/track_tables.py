"""Track AP of whole tables of scores, with a bootstrap over clips."""

from typing import Any

import numpy as np
import pandas as pd

from masktween.labels import Pixels
from masktween.metrics.comparison import Interval
from masktween.metrics.tables import CANDIDATE
from masktween.metrics.tracks import MEASURES, Ranking
from masktween.metrics.verdict import OVERALL, Comparison
from masktween.settings import GateSettings

_RESAMPLES = 999


def summaries(scores: pd.DataFrame) -> dict[str, Any]:
    """By split and model."""
    found: dict[str, Any] = {}
    for (split, model), rows in scores.groupby(["split", "model"], sort=False):
        clips = rows["clip"].unique()
        values = Ranking(rows, clips).measures(np.ones(len(clips))).tolist()
        counts = {"clips": len(clips), "tracks": int((rows["rank"] < 0).sum())}
        found.setdefault(split, {})[model] = {
            OVERALL: counts | dict(zip(MEASURES, values, strict=True))
        }
    return found


def resampled(rows: pd.DataFrame, seed: int) -> Pixels:
    """One model's measures, and then those of each draw; which are the same for every model."""
    ranking = Ranking(rows, clips := sorted(set(rows["clip"])))
    chances = np.full(len(clips), 1 / len(clips))
    draws = np.random.default_rng(seed).multinomial(len(clips), chances, _RESAMPLES)
    return np.array([ranking.measures(weights) for weights in (np.ones(len(clips)), *draws)])


def interval(values: Pixels, confidence: float, clips: int) -> Interval:
    lower, upper = np.quantile(values[1:], (1 - confidence, confidence)).tolist()
    return Interval(float(values[0]), lower, upper, clips)


def compare(
    scores: pd.DataFrame, rivals: list[str], rules: GateSettings, seed: int
) -> list[Comparison]:
    ours, *theirs = (
        resampled(scores[scores["model"] == model], seed)[:, 0] for model in (CANDIDATE, *rivals)
    )
    clips = scores["clip"].nunique()
    return [
        Comparison(
            rival=rival, masks=OVERALL, **interval(ours - own, rules.confidence, clips)._asdict()
        )
        for rival, own in zip(rivals, theirs, strict=True)
    ]

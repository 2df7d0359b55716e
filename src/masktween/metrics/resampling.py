"""The bootstrap."""

from typing import Any

import numpy as np
from scipy import stats

from masktween.labels import Pixels

_RESAMPLES = 4999


def ratio_bounds(sums: Pixels, sizes: Pixels, confidence: float, seed: int) -> tuple[float, float]:
    """One-sided lower and upper bounds of the ratio of two totals, over units drawn again."""

    def ratio(sums: Any, sizes: Any, axis: int) -> Any:
        return sums.sum(axis) / sizes.sum(axis)

    lower, upper = stats.bootstrap(
        (sums, sizes),
        ratio,
        paired=True,
        n_resamples=_RESAMPLES,
        batch=256,
        confidence_level=2 * confidence - 1,
        method="percentile",
        rng=np.random.default_rng(seed),
    ).confidence_interval
    return float(lower), float(upper)

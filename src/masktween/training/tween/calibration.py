"""Fit the confidence to the J that filling really reaches."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from scipy.optimize import minimize

from masktween.datasets.index import Index
from masktween.filling.plan import Scope, plan_gaps
from masktween.labels import Pixels, Rle
from masktween.labels.hiding import hide
from masktween.metrics.masks import score_mask
from masktween.models.tween.confidence import chances
from masktween.models.tween.filler import TweenFiller

_SPACINGS = (2, 6)
_LOYALTY = 0.3  # to the calibration before, which therefore stands where masks are few


def calibrated(filler: TweenFiller, index: Index, gaps: int) -> list[float]:
    """By logistic regression, on about this many gaps of each spacing, with boxes and without."""
    trials = list(_trials(filler, index, gaps))
    before = np.array(filler.calibration)
    if not trials:
        return list(filler.calibration)
    signs, overlaps = map(np.array, zip(*trials, strict=True))

    def cost(weights: Pixels) -> tuple[float, Pixels]:
        logits, change = signs @ weights, weights - before
        misfit = (np.logaddexp(0, logits) - overlaps * logits).sum()
        slope = signs.T @ (chances(logits) - overlaps)
        return misfit + _LOYALTY * change @ change, slope + 2 * _LOYALTY * change

    fitted: list[float] = minimize(cost, before, jac=True).x.round(4).tolist()
    return fitted


def _trials(
    filler: TweenFiller, index: Index, count: int
) -> Iterator[tuple[Sequence[float], float]]:
    """Each clip gives its last gaps, which reach into the frames that were held out."""
    share = max(count // max(index.table["clip"].nunique(), 1), 1)
    for (_, clip, frames), every, has_boxes in product(index.clips(), _SPACINGS, (True, False)):
        task = hide(clip, every)
        truths = {mask.key: mask.rle for mask in task.hidden if mask.rle.area()}
        if not truths:
            continue
        gaps, _ = plan_gaps(task.keyframes, frames, Scope(task.boxes if has_boxes else None))
        for guess, signs in filler.findings(gaps[-share:], frames):
            true = truths.get((guess.frame, guess.gap.keyframes[0].track))
            if guess.patch and true:
                yield signs, score_mask(Rle.from_patch(guess.patch, *true.size), true).J / 100

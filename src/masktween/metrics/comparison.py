"""Paired differences between two models on the same masks, with a bootstrap over tracks."""

from typing import NamedTuple

import pandas as pd

from masktween.metrics.resampling import ratio_bounds

_GAPS_A_BLOCK = 5


class Interval(NamedTuple):
    """A mean difference, with its one-sided lower and upper bounds."""

    mean: float
    lower: float
    upper: float
    units: int


def units(masks: pd.DataFrame, wanted: int) -> pd.Series:
    """What is resampled: tracks, or with fewer than `wanted`, blocks of a track's whole gaps.

    Masks of one track err alike, so resampling single masks would claim far too much certainty.
    """
    tracks = masks.groupby(["clip", "track"])
    if tracks.ngroups >= wanted:
        return tracks.ngroup()
    gap = tracks["keyframe"].rank(method="dense").astype(int) - 1
    gaps = tracks["keyframe"].transform("nunique")
    block = gap * (gaps // _GAPS_A_BLOCK).clip(lower=1) // gaps
    return masks.assign(block=block).groupby(["clip", "track", "block"]).ngroup()


def bootstrap(differences: pd.Series, unit: pd.Series, confidence: float, seed: int) -> Interval:
    totals = differences.groupby(unit).agg(["sum", "size"])
    mean = float(differences.mean())
    if len(totals) < 2:
        return Interval(mean, -100.0, 100.0, len(totals))
    sums, sizes = totals["sum"].to_numpy(), totals["size"].to_numpy()
    return Interval(mean, *ratio_bounds(sums, sizes, confidence, seed), len(totals))

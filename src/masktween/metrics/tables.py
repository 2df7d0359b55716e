"""Tables of scores: one row for each model and hidden mask."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from masktween.labels import Mask
from masktween.labels.hiding import Task
from masktween.metrics.masks import CROP_GROWTH, MaskScore, score_mask

CANDIDATE = "candidate"
MASK_KEY = ["clip", "track", "frame"]
SLICES = ("size", "gap", "category")
COLUMNS = ["split", "model", *MASK_KEY, "keyframe", *SLICES, *MaskScore._fields, "counts"]
# The upper end of each band: the side of a square crop of the same area, as in table 3.1.
SIZES = {"under 64 px": 64, "64 to 128 px": 128, "128 to 256 px": 256, "256 px or more": 10**9}
_GAPS = {"2 frames": 3, "3 to 6 frames": 7, "7 frames or more": 10**19}


def score_rows(task: Task, filled: Sequence[Mask]) -> Iterator[dict[str, Any]]:
    answers = {mask.key: mask.rle for mask in filled}
    drawn = {track: [m.frame for m in masks] for track, masks in task.keyframes.tracks().items()}
    for true in task.hidden:
        later = bisect_left(drawn[true.track], true.frame)
        before, after = drawn[true.track][later - 1 : later + 1]
        crop = true.rle.box().window(CROP_GROWTH)
        answer = answers.get(true.key)
        yield {
            "track": true.track,
            "frame": true.frame,
            "keyframe": before,
            "size": _band(SIZES, (crop.width * crop.height) ** 0.5),
            "gap": _band(_GAPS, after - before),
            "category": true.category,
            **score_mask(answer, true.rle)._asdict(),
            "counts": answer.counts if answer else "",
        }


def summary(scores: pd.DataFrame) -> dict[str, Any]:
    """Mean J and F, and the confusion matrix in percent of each true class, of one model's rows."""
    hit, extra, missed, clear = (int(scores[name].sum()) for name in MaskScore._fields[2:])
    objects, background = max(hit + missed, 1), max(extra + clear, 1)
    return {
        "masks": len(scores),
        "J": float(scores["J"].mean()),
        "F": float(scores["F"].mean()),
        "true_positive": 100 * hit / objects,
        "false_negative": 100 * missed / objects,
        "false_positive": 100 * extra / background,
        "true_negative": 100 * clear / background,
    }


def summaries(scores: pd.DataFrame) -> dict[str, dict[str, dict[str, dict[str, Any]]]]:
    """By split, then model, then "all" or a size."""
    found: dict[str, dict[str, dict[str, dict[str, Any]]]] = {}
    for (split, model), rows in scores.groupby(["split", "model"], sort=False):
        parts = {"all": rows} | {size: rows[rows["size"] == size] for size in SIZES}
        found.setdefault(split, {})[model] = {n: summary(p) for n, p in parts.items() if len(p)}
    return found


def _band(bands: dict[str, int], value: float) -> str:
    return next(name for name, end in bands.items() if value < end)

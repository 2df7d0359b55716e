"""Track AP and AR, as YouTube-VIS has them. On videos of one frame they are COCO's mask AP."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from masktween.labels import Clip, Mask, Pixels, Rle, by_frame
from masktween.labels.rle import shared_area, union

THRESHOLDS = np.linspace(0.5, 0.95, 10)
MEASURES = ("AP", "AP50", "AP75", "AR1", "AR10")
HITS = [f"hit{round(100 * threshold)}" for threshold in THRESHOLDS]  # 1, 0, or -1 for ignored
COLUMNS = ["split", "model", "clip", "category", "rank", "score", *HITS]  # a truth has rank -1
_RECALLS, _MOST = np.linspace(0, 1, 101), 100  # proposals of a video and class that count


def track_rows(proposed: Clip, true: Clip) -> Iterator[dict[str, Any]]:
    """A row for each true track, and for each proposed one with whether it is a hit."""
    ignored = {n: union([m.rle for m in own]) for n, own in by_frame(true.ignored).items()}
    ours, theirs = (list(clip.tracks().values()) for clip in (proposed, true))
    for category in sorted({track[0].category for track in ours + theirs}):
        truths = [{m.frame: m.rle for m in own} for own in theirs if own[0].category == category]
        yield from [{"category": category, "rank": -1}] * len(truths)
        is_free = np.ones((len(THRESHOLDS), len(truths)), bool)
        ranked = sorted(
            (own for own in ours if own[0].category == category), key=_score, reverse=True
        )
        for rank, track in enumerate(ranked[:_MOST]):
            area = sum(mask.rle.area() for mask in track)
            shared = np.array([_shared(track, truth) for truth in truths])
            ious = shared / (
                area + np.array([sum(map(Rle.area, t.values())) for t in truths]) - shared
            )
            hits = np.where(_shared(track, ignored) >= THRESHOLDS * area, -1, 0)
            for at, threshold in enumerate(THRESHOLDS):
                if (open_ious := ious * is_free[at]).max(initial=0) >= threshold:
                    hits[at], is_free[at, open_ious.argmax()] = 1, False
            own = dict(zip(HITS, hits.tolist(), strict=True))
            yield {"category": category, "rank": rank, "score": _score(track), **own}


def _score(track: Sequence[Mask]) -> float:
    return sum(mask.confidence for mask in track) / len(track)


def _shared(track: Sequence[Mask], other: dict[int, Rle]) -> int:
    return sum(shared_area(mask.rle, other[mask.frame]) for mask in track if mask.frame in other)


class Ranking:
    """One model's rows, ready to be measured again and again with the clips weighted."""

    def __init__(self, rows: pd.DataFrame, clips: Sequence[str]) -> None:
        rows = rows.sort_values("score", ascending=False, kind="stable")
        self._classes = [
            (pd.Index(clips).get_indexer(own["clip"]), own["rank"].to_numpy(), own[HITS].to_numpy())
            for _, own in rows.groupby("category")
        ]

    def measures(self, weights: Pixels) -> Pixels:
        """MEASURES, in percent, as means over the classes that have truth."""
        found: list[Any] = []
        for clips, ranks, hits in self._classes:
            own = weights[clips]
            if truths := own[ranks < 0].sum():
                right, wrong = ((hits == kind) * own[:, None] for kind in (1, 0))
                precisions = [
                    _precision(*pair, truths) for pair in zip(right.T, wrong.T, strict=True)
                ]
                recalls = (right[ranks < most].sum(axis=0).mean() / truths for most in (1, 10))
                found.append([np.mean(precisions), precisions[0], precisions[5], *recalls])
        means: Pixels = 100 * np.mean(found or [[0] * len(MEASURES)], axis=0)
        return means


def _precision(right: Pixels, wrong: Pixels, truths: float) -> float:
    hits = right.cumsum()
    best_ahead = np.maximum.accumulate((hits / (hits + wrong.cumsum()).clip(1))[::-1])[::-1]
    return float(np.append(best_ahead, 0)[np.searchsorted(hits / truths, _RECALLS)].mean())

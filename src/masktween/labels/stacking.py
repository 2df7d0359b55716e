"""Masks of one frame, each less the pixels of those in front of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from masktween.labels.clip import Mask
from masktween.labels.geometry import Patch
from masktween.labels.rle import Rle, covered

Sharing = Callable[[Mask, Mask], bool]  # whether two masks may overlap


def stacked(
    front: Sequence[Mask], masks: Sequence[Mask], may_share: Sharing | None = None
) -> Iterator[Mask]:
    """`masks`, from front to back. One that loses no pixel is yielded itself."""
    every = [*front, *masks]
    if len(every) < 2 or not masks:
        yield from masks
        return
    shares = covered([mask.rle for mask in masks], [mask.rle for mask in every])
    touches = np.tril(shares > 0, len(front) - 1)
    patch_of = lru_cache(64)(Rle.patch)
    for mask, row in zip(masks, touches, strict=True):
        over = [
            every[at] for at in row.nonzero()[0] if not may_share or not may_share(mask, every[at])
        ]
        if not over:
            yield mask
            continue
        patch = patch_of(mask.rle)
        free = patch.pixels.copy()
        for other in over:
            free &= ~patch_of(other.rle).cut(patch.window)
        rle = Rle.from_patch(Patch(patch.left, patch.top, free), *mask.rle.size)
        yield replace(mask, rle=rle, records=())

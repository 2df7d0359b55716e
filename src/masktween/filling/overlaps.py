"""Give each pixel of a frame to one mask."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from masktween.labels import Mask, Patch, Rle


def settle(drawn: Sequence[Mask], filled: Sequence[Mask]) -> Iterator[Mask]:
    """The filled masks of one frame, less the pixels of drawn masks and of surer filled ones.

    A mask that keeps no pixel is left out.
    """
    if not drawn and len(filled) == 1:
        if filled[0].rle.area():
            yield filled[0]
        return
    size = filled[0].rle.size
    taken = np.zeros(size, bool)
    for mask in drawn:
        if mask.rle.size == size:
            patch = mask.rle.patch()
            taken[patch.window.slices(0, 0)] |= patch.pixels
    for mask in sorted(filled, key=lambda mask: (-mask.confidence, mask.track)):
        patch = mask.rle.patch()
        place = taken[patch.window.slices(0, 0)]
        free = patch.pixels & ~place
        place |= free
        if not free.any():
            continue
        if np.array_equal(free, patch.pixels):
            yield mask
        else:
            yield replace(mask, rle=Rle.from_patch(Patch(patch.left, patch.top, free), *size))

"""Shape interpolation: what labelling tools offer, and the baseline that a model must beat."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from masktween.formats.frames import Frames
from masktween.labels import Patch, Pixels
from masktween.models.fields import above, stretched
from masktween.models.filler import Gap, Guess


class Interpolator:
    """Blends the keyframes' signed distance maps in the target's box. It reads no pixel."""

    name = "interpolate"

    def fill(self, gaps: Sequence[Gap], frames: Frames) -> Iterator[Guess]:
        for gap in gaps:
            distances = [_signed_distance(keyframe.rle.patch()) for keyframe in gap.keyframes]
            for frame in gap.boxes:
                window = gap.box(frame).window()
                first, last = stretched(distances[0], window), stretched(distances[-1], window)
                blend = first + gap.progress(frame) * (last - first)
                agreement = ((first > 0) & (last > 0)).sum() / max(
                    ((first > 0) | (last > 0)).sum(), 1
                )
                patch = Patch(window.left, window.top, above(blend, 0))
                yield Guess(gap, frame, patch, float(agreement))


def _signed_distance(patch: Patch) -> Pixels:
    """Positive inside the object. Beyond its box lies background."""
    inside = np.pad(patch.pixels, 1).view(np.uint8)
    depth, distance = (
        cv2.distanceTransform(side, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        for side in (inside, 1 - inside)
    )
    return (depth - distance)[1:-1, 1:-1]

"""Which colours belong to the object, and which to its surroundings."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from masktween.labels import Pixels

_CHANNELS, _BINS, _RANGES = [1, 2, 0], [28, 28, 16], [44, 212, 44, 212, 0, 256]  # Cr, Cb, Y
_BRIGHTNESS = np.arange(_BINS[2])
_SPREAD = np.exp(-(np.subtract.outer(_BRIGHTNESS, _BRIGHTNESS) ** 2)).astype(np.float32)
_LEVELS = np.arange(256)
_IN_RANGE = np.dstack([_LEVELS, *[_LEVELS.clip(_RANGES[0], _RANGES[1] - 1)] * 2]).astype(np.uint8)
_DOUBT = 0.5  # pixels on each side, so that a colour that was never seen gets no vote


class Colours(NamedTuple):
    """Smoothed histograms."""

    inside: Pixels
    outside: Pixels

    @classmethod
    def of(cls, picture: Pixels, mask: Pixels) -> "Colours":
        colours = [_separated(picture)]

        def histogram(chosen: Pixels) -> Pixels:
            counts = cv2.calcHist(colours, _CHANNELS, chosen.view(np.uint8), _BINS, _RANGES)
            spread: Pixels = np.asarray(counts) @ _SPREAD
            return cv2.GaussianBlur(spread, (3, 3), 0.6)

        return cls(histogram(mask > 191), histogram(mask < 64))

    @classmethod
    def joined(cls, parts: Sequence["Colours"]) -> "Colours":
        return cls(parts[0].inside + parts[-1].inside, parts[0].outside + parts[-1].outside)

    def vote(self, picture: Pixels) -> Pixels:
        """For each pixel, from 0 for the surroundings' colours to 255 for the object's."""
        share = (self.inside + _DOUBT) / (self.inside + self.outside + 2 * _DOUBT)
        table = cv2.Mat(share, wrap_channels=False)  # type: ignore[no-untyped-call]
        return cv2.calcBackProject([_separated(picture)], _CHANNELS, table, _RANGES, 255)


def _separated(picture: Pixels) -> Pixels:
    colours = cv2.cvtColor(picture, cv2.COLOR_RGB2YCrCb)
    return cv2.LUT(colours, _IN_RANGE)

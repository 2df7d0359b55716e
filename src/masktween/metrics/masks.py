"""J, F and the confusion matrix of one mask, on the thesis's crop (sections 2.8 and 3.3)."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from masktween.labels import Pixels, Rle, Window

CROP_GROWTH = 0.1
_TOLERANCE = 0.008  # of the diagonal
_WIDEST_DISC = 12  # pixels of radius; past this a distance map is quicker than dilating


class MaskScore(NamedTuple):
    """J and F in percent, and the crop's pixels by what was true and what was predicted."""

    J: float
    F: float
    true_positive: int
    false_positive: int
    false_negative: int
    true_negative: int


def score_mask(predicted: Rle | None, true: Rle) -> MaskScore:
    """A missing or empty prediction scores 0. `true` must not be empty."""
    truth = true.patch()
    crop = truth.box.window(CROP_GROWTH)
    area, crop_area = true.area(), crop.width * crop.height
    guess = predicted.patch() if predicted else None
    if guess is None or not guess.pixels.size:
        return MaskScore(0.0, 0.0, 0, 0, area, crop_area - area)
    # Whole outlines count, so the window takes in both masks and a rim of background.
    window = truth.window.joined(guess.window, margin=1)
    ours, theirs = guess.cut(window), truth.cut(window)
    hits = int(np.count_nonzero(ours & theirs))
    excess = int(np.count_nonzero(guess.cut(crop))) - hits
    return MaskScore(
        J=100 * hits / (int(np.count_nonzero(ours)) + area - hits),
        F=100 * contour_accuracy(ours, theirs, tolerance(crop)),
        true_positive=hits,
        false_positive=excess,
        false_negative=area - hits,
        true_negative=crop_area - area - excess,
    )


def _outline(mask: Pixels) -> Pixels:
    """DAVIS's boundary: pixels whose 2x2 block, reaching right and down, holds both values."""
    block = np.ones((2, 2), np.uint8)
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_GRADIENT, block, anchor=(0, 0))


def tolerance(region: Window) -> int:
    return math.ceil(_TOLERANCE * math.hypot(region.width, region.height))


def contour_accuracy(mask: Pixels, true: Pixels, radius: int) -> float:
    """From 0 to 1. An object has no outline along the arrays' edges."""
    ours, theirs = _outline(mask), _outline(true)
    if not ours.any() or not theirs.any():
        return float(ours.any() == theirs.any())
    precision, recall = (
        np.count_nonzero(outline & _near(other, radius)) / np.count_nonzero(outline)
        for outline, other in ((ours, theirs), (theirs, ours))
    )
    return float(2 * precision * recall / (precision + recall)) if precision else 0.0


def _near(outline: Pixels, radius: int) -> Pixels:
    if radius > _WIDEST_DISC:
        distances = cv2.distanceTransform(1 - outline, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        return distances <= math.sqrt(radius**2 + 0.5)
    steps = np.arange(-radius, radius + 1) ** 2
    return cv2.dilate(outline, (np.add.outer(steps, steps) <= radius**2).astype(np.uint8))

"""From a smooth map of the object, such as distances or probabilities, to a mask."""

import cv2
import numpy as np

from masktween.labels import Patch, Pixels, Window


def stretched(field: Pixels, window: Window) -> Pixels:
    size = window.width, window.height
    return cv2.resize(field, size, interpolation=cv2.INTER_LINEAR)


def above(field: Pixels, level: float) -> Pixels:
    """Where the field passes `level`; failing that its peak, as the object is surely there."""
    inside = field > level
    if not inside.any():
        inside.flat[np.argmax(field)] = True
    return inside


def to_patch(field: Pixels, window: Window, level: float) -> Patch:
    return Patch(window.left, window.top, above(stretched(field, window), level))

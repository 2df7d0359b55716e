"""Square crops round one instance (section 3.2.1)."""

import cv2
import numpy as np

from masktween.labels import Box, Patch, Pixels, Window, cut
from masktween.metrics.masks import CROP_GROWTH
from masktween.models.thesis.settings import Resize

_RESIZE = {"nearest": cv2.INTER_NEAREST_EXACT, "bilinear": cv2.INTER_LINEAR, "area": cv2.INTER_AREA}


def crop_window(box: Box) -> Window:
    return box.window(CROP_GROWTH)


def image_crop(image: Pixels, window: Window, size: int) -> Pixels:
    """(size, size, 3), black beyond the frame."""
    shrinks = min(window.width, window.height) > size
    method = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    return cv2.resize(cut(image, window), (size, size), interpolation=method)


def mask_crop(patch: Patch, size: int, resize: Resize) -> Pixels:
    """(size, size) from 0 to 1, in the mask's own crop."""
    pixels = patch.cut(crop_window(patch.box)).astype(np.float32)
    return cv2.resize(pixels, (size, size), interpolation=_RESIZE[resize])

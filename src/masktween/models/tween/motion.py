"""How things move between two pictures: each cell, or the background as a whole."""

from functools import lru_cache

import cv2
import numpy as np

from masktween.labels import Box, Pixels
from masktween.models.tween.views import Shot, View, grey

_SCENE_SIDE, _SCENE_ZOOM, _SCENE_STRIDE = 64, 2.0, 4
_MIN_POINTS = 12


def flow(target: Pixels, other: Pixels, patch: int = 4, finest: int = 1) -> Pixels:
    """For each cell of one grey picture, the way to its place in the other.

    Small patches and no smoothing follow limbs better than any of DIS's presets.
    """
    dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    dis.setFinestScale(finest)
    dis.setPatchSize(patch)
    dis.setPatchStride(patch // 2 if finest else patch)
    dis.setGradientDescentIterations(8)
    found: Pixels = dis.calc(target, other, None)  # type: ignore[call-overload]
    return found


@lru_cache(8)
def cells(width: int, height: int) -> Pixels:
    """Each cell's own column and row."""
    return np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)


def warped(pixels: Pixels, places: Pixels, border: int = cv2.BORDER_REPLICATE) -> Pixels:
    columns, rows = cv2.split(places)
    return cv2.remap(pixels, columns, rows, cv2.INTER_LINEAR, None, border)


class Scene:
    """The surroundings of a box."""

    def __init__(self, image: Pixels, box: Box) -> None:
        self._view = View.around(box, _SCENE_SIDE, _SCENE_ZOOM)
        self._grey = grey(self._view.picture(image))
        frame = Box(0, 0, image.shape[1], image.shape[0])
        self._around = (self._view.inside(frame) > 0.5) & (self._view.inside(box) < 0.5)

    def motion(self, image: Pixels, shot: Shot) -> Pixels:
        """The affine map that takes the background to where it lies in another frame."""
        ways = flow(self._grey, grey(self._view.picture(image)), patch=8, finest=0)
        grid = np.s_[2::_SCENE_STRIDE, 2::_SCENE_STRIDE]
        free = self._around[grid] & (shot.mask(self._view)[grid] == 0)
        starts = cells(_SCENE_SIDE, _SCENE_SIDE)[grid][free]
        if len(starts) < _MIN_POINTS:
            return np.eye(3)
        fit, _ = cv2.estimateAffine2D(starts, starts + ways[grid][free], None, cv2.RANSAC, 0.4, 40)
        if fit is None or not 0.25 < np.linalg.det(fit[:, :2]) < 4:
            return np.eye(3)
        matrix = self._view.matrix
        motion: Pixels = matrix @ np.vstack((fit, [0, 0, 1])) @ np.linalg.inv(matrix)
        return motion

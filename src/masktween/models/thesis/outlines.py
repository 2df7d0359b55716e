"""Masks as polygons and back (sections 2.4, 2.7 and 3.2.2).

Points are (x, y) in pixels of the feature map, whose corner is (0, 0).
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from masktween.labels import Patch, Pixels, Window
from masktween.models.fields import above

Polygons = list[Pixels]  # (points, 2) each, one for each part of the object
FINE = 8  # outlines are traced and drawn on a grid this much finer than the map
_SUBPIXEL_BITS = 4


def trace(field: Pixels, map_size: int, most: int | None = None) -> Polygons:
    """Suzuki's outer contours where the field passes a half, with a point for each map pixel.

    Tracing on the map itself would round every point to a whole pixel, and so make the backbone's
    mask worse before the Transformer has touched it. Past `most` points they are thinned out.
    """
    fine = cv2.resize(field, (map_size * FINE,) * 2, interpolation=cv2.INTER_LINEAR)
    found, _ = cv2.findContours(
        above(fine, 0.5).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
    )
    contours = sorted(found, key=len, reverse=True)
    step = float(FINE)
    if most:
        contours = contours[: most // 4]
        step = max(step, sum(map(len, contours)) / (most - len(contours)))
    polygons = []
    for contour in contours:
        picks = np.linspace(0, len(contour), math.ceil(len(contour) / step), endpoint=False)
        polygons.append(((contour[picks.astype(int), 0] + 0.5) / FINE).astype(np.float32))
    return polygons


def smooth(polygon: Pixels, window: Window, map_size: int, strength: float) -> Pixels:
    """Equation 3.1: a Gaussian along the outline, on each axis where the crop exceeds the map."""
    axes = [
        gaussian_filter1d(values, strength * side / map_size, mode="wrap")
        if side > map_size and strength
        else values
        for values, side in zip(polygon.T, (window.width, window.height), strict=True)
    ]
    return np.stack(axes, axis=1)


def draw(polygons: Polygons, window: Window, map_size: int) -> Patch:
    """The crop's pixels that the polygons cover more than half of."""
    # The same grid as for tracing: there, the points are the centres of the outermost cells.
    canvas = np.zeros((map_size * FINE,) * 2, np.float32)
    for polygon in polygons:
        cells = np.nan_to_num(polygon).clip(-map_size, 2 * map_size) * FINE - 0.5
        corners = np.rint(cells * 2**_SUBPIXEL_BITS).astype(np.int32)
        cv2.fillPoly(canvas, [corners], (1.0,), shift=_SUBPIXEL_BITS)
    shrinks = max(window.width, window.height) < len(canvas)
    method = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    cover = cv2.resize(canvas, (window.width, window.height), interpolation=method)
    return Patch(window.left, window.top, above(cover, 0.5))


class Outlines(NamedTuple):
    """Several objects' polygons, padded into one batch."""

    points: Tensor  # (batch, points, 2)
    previous: Tensor  # (batch, points): the index of the point before, round its own polygon
    valid: Tensor  # (batch, points): false for the padding, which comes last

    @classmethod
    def of(cls, objects: Sequence[Polygons]) -> "Outlines":
        points, previous = [], []
        for polygons in objects:
            points.append(torch.from_numpy(np.concatenate(polygons)))
            rings = torch.split(torch.arange(len(points[-1])), [len(part) for part in polygons])
            previous.append(torch.cat([ring.roll(1) for ring in rings]))
        before = pad_sequence(previous, batch_first=True, padding_value=-1)
        return cls(pad_sequence(points, batch_first=True), before.clamp(min=0), before >= 0)

    def mean(self, values: Tensor) -> Tensor:
        """Of a (batch, points) value over each object's own points."""
        return torch.where(self.valid, values, 0).sum(dim=1) / self.valid.sum(dim=1)

    def at(self, indices: Tensor) -> Tensor:
        return self.points.take_along_dim(indices[..., None], dim=1)

    def edges(self) -> Tensor:
        """The length of the edge that ends at each point."""
        lengths: Tensor = torch.linalg.vector_norm(self.points - self.at(self.previous), dim=-1)
        return lengths

"""Resampling pictures and masks so that an object fills a crop, and the way back."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from masktween.labels import Box, Patch, Pixels

_MAX_SUPERSAMPLING = 4
_MIN_SIDE = 3  # pixels; a thinner box leaves no surroundings in sight


@dataclass(frozen=True, eq=False)
class View:
    """A grid of `width` by `height` cells, laid over a frame."""

    matrix: Pixels  # (3, 3), from a cell's column and row to a pixel's
    width: int
    height: int

    @classmethod
    def of(cls, region: Box, width: int, height: int) -> "View":
        across, down = region.w / width, region.h / height
        left, top = region.x + (across - 1) / 2, region.y + (down - 1) / 2
        return cls(np.array([[across, 0, left], [0, down, top], [0, 0, 1]]), width, height)

    @classmethod
    def around(cls, box: Box, side: int, zoom: float) -> "View":
        """A square whose middle the box fills, whatever its shape."""
        return cls.of(grown(box, zoom), side, side)

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def step(self) -> float:
        """Pixels of the frame from one cell to the next."""
        (a, b, _), (c, d, _), _ = self.matrix.tolist()
        return math.sqrt(abs(a * d - b * c))

    def moved(self, motion: Pixels) -> "View":
        return View(motion @ self.matrix, self.width, self.height)

    def picture(self, image: Pixels) -> Pixels:
        return self._sampled(image, self.matrix, cv2.BORDER_REPLICATE)

    def cover(self, alpha: Pixels, left: int = 0, top: int = 0) -> Pixels:
        """How much of each cell `alpha` covers, where it starts at (left, top)."""
        matrix = self.matrix - [[0, 0, left], [0, 0, top], [0, 0, 0]]
        return self._sampled(alpha, matrix, cv2.BORDER_CONSTANT)

    def inside(self, box: Box) -> Pixels:
        """How much of each cell lies in the box, from 0 to 1."""
        shares = []
        for axis, (line, cells) in enumerate(zip(self.matrix.tolist(), self.size, strict=False)):
            start = (float(box[axis]) - line[2] - 0.5) / line[axis] + 0.5
            stop = start + float(box[axis + 2]) / line[axis]
            edges = np.arange(cells, dtype=np.float32)
            shares.append(np.maximum(np.minimum(edges + 1, stop) - np.maximum(edges, start), 0))
        return np.outer(shares[1], shares[0])

    def carried(self, field: Pixels, other: "View", interpolation: int) -> Pixels:
        """A field on this view's cells, on those of another view of the same frame."""
        matrix = np.linalg.solve(self.matrix, other.matrix)[:2]
        flags = interpolation | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(field, matrix, other.size, None, flags, cv2.BORDER_REPLICATE)

    def _sampled(self, pixels: Pixels, matrix: Pixels, border: int) -> Pixels:
        """Averages several samples a cell, at a cost that does not grow with the frame."""
        fine = min(max(round(self.step), 1), _MAX_SUPERSAMPLING)
        shift = (1 / fine - 1) / 2
        matrix = matrix @ [[1 / fine, 0, shift], [0, 1 / fine, shift], [0, 0, 1]]
        size, flags = (self.width * fine, self.height * fine), cv2.INTER_LINEAR
        dense = cv2.warpAffine(
            pixels, matrix[:2], size, flags=flags | cv2.WARP_INVERSE_MAP, borderMode=border
        )
        if fine == 1:
            return dense
        return cv2.resize(dense, self.size, interpolation=cv2.INTER_AREA)


@dataclass(frozen=True, eq=False)
class Shot:
    """An object whose mask is known, and the frame that shows it, unless that is missing."""

    frame: int
    image: Pixels | None
    patch: Patch

    @cached_property
    def alpha(self) -> Pixels:
        return self.patch.pixels.view(np.uint8) * np.uint8(255)

    def mask(self, view: View) -> Pixels:
        return view.cover(self.alpha, self.patch.left, self.patch.top)


def grown(box: Box, zoom: float) -> Box:
    """
    >>> grown(Box(10, 10, 40, 20), 1.5)
    Box(x=0.0, y=5.0, w=60.0, h=30.0)
    """
    w, h = zoom * max(box.w, _MIN_SIDE), zoom * max(box.h, _MIN_SIDE)
    return Box(box.x + (box.w - w) / 2, box.y + (box.h - h) / 2, w, h)


def grey(picture: Pixels) -> Pixels:
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)


def tight(pixels: Pixels, left: int = 0, top: int = 0) -> Patch | None:
    """The object's pixels within its own box, or None if it has none."""
    x, y, w, h = cv2.boundingRect(pixels.view(np.uint8))
    return (
        Patch(left + x, top + y, np.ascontiguousarray(pixels[y : y + h, x : x + w])) if w else None
    )

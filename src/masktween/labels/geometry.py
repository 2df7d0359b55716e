"""Rectangles, and masks that hold only the pixels inside one."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]


class Window(NamedTuple):
    """Whole pixels; `right` and `bottom` lie just outside. It may reach beyond the frame."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def box(self) -> "Box":
        return Box(self.left, self.top, self.width, self.height)

    def joined(self, other: "Window", margin: int = 0) -> "Window":
        return Window(
            min(self.left, other.left) - margin,
            min(self.top, other.top) - margin,
            max(self.right, other.right) + margin,
            max(self.bottom, other.bottom) + margin,
        )

    def overlap(self, other: "Window") -> "Window | None":
        shared = Window(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )
        return shared if shared.width > 0 and shared.height > 0 else None

    def slices(self, left: int, top: int) -> tuple[slice, slice]:
        """Its rows and columns in an array whose first pixel lies at (left, top)."""
        return slice(self.top - top, self.bottom - top), slice(self.left - left, self.right - left)


class Box(NamedTuple):
    """In pixels, from the top-left corner."""

    x: float
    y: float
    w: float
    h: float

    def window(self, grow: float = 0.0) -> Window:
        """The box with each side longer by the share `grow`, and at least one pixel long.

        >>> Box(10, 10, 40, 20).window(grow=0.1)
        Window(left=8, top=9, right=52, bottom=31)
        """
        pad = grow / 2
        left, top = round(self.x - pad * self.w), round(self.y - pad * self.h)
        right, bottom = round(self.x + (1 + pad) * self.w), round(self.y + (1 + pad) * self.h)
        return Window(left, top, max(right, left + 1), max(bottom, top + 1))

    def towards(self, other: "Box", share: float) -> "Box":
        return Box(*(a + share * (b - a) for a, b in zip(self, other, strict=True)))

    def inside(self, height: int, width: int) -> "Box | None":
        """The part that lies in a frame of this size."""
        x, y = max(self.x, 0), max(self.y, 0)
        w, h = min(self.x + self.w, width) - x, min(self.y + self.h, height) - y
        return Box(x, y, w, h) if w > 0 and h > 0 else None


def cut(pixels: Pixels, window: Window, left: int = 0, top: int = 0) -> Pixels:
    """Copy `window` out of an array that starts at (left, top), with zeros where it has nothing."""
    crop = np.zeros((window.height, window.width, *pixels.shape[2:]), pixels.dtype)
    shared = window.overlap(Window(left, top, left + pixels.shape[1], top + pixels.shape[0]))
    if shared:
        crop[shared.slices(window.left, window.top)] = pixels[shared.slices(left, top)]
    return crop


@dataclass(frozen=True, slots=True, eq=False)
class Patch:
    """A mask's pixels without the empty frame round them, so work grows with the object."""

    left: int
    top: int
    pixels: NDArray[np.bool_]

    @property
    def window(self) -> Window:
        height, width = self.pixels.shape
        return Window(self.left, self.top, self.left + width, self.top + height)

    @property
    def box(self) -> Box:
        return self.window.box

    def cut(self, window: Window) -> NDArray[np.bool_]:
        return cut(self.pixels, window, self.left, self.top)

"""COCO's compressed run-length encoding."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pycocotools import mask as coco

from masktween.labels.geometry import Box, Patch, Window

MAX_PIXELS = 80_000_000  # in a frame; 8K video has 33 million
_MORE, _NEGATIVE, _DIGIT = 0x20, 0x10, 0x1F
_MAX_DIGITS = 6


@dataclass(frozen=True, slots=True)
class Rle:
    """Lengths of alternating background and object runs, down each column of the frame in turn.

    >>> rle = Rle.from_patch(Patch(2, 1, np.ones((2, 3), bool)), height=4, width=6)
    >>> rle.runs().tolist(), rle.area()
    ([9, 2, 2, 2, 2, 2, 5], 6)
    """

    height: int
    width: int
    counts: str

    @classmethod
    def from_patch(cls, patch: Patch, height: int, width: int) -> "Rle":
        """Encode the part of `patch` that lies in a frame of this size."""
        left, right = (min(max(x, 0), width) for x in (patch.left, patch.window.right))
        columns = patch.cut(Window(left, 0, right, height)).ravel(order="F")
        edges = np.flatnonzero(np.diff(columns, prepend=False, append=False)) + left * height
        runs = np.diff(edges[edges < height * width], prepend=0, append=height * width)
        encoded = coco.frPyObjects({"size": [height, width], "counts": runs}, height, width)
        return cls(height, width, encoded["counts"].decode())

    @property
    def size(self) -> tuple[int, int]:
        return self.height, self.width

    def runs(self) -> NDArray[np.int64]:
        """Unpack the text, or raise ValueError. pycocotools would trust it and overrun memory."""
        if min(self.size) < 1 or self.height * self.width > MAX_PIXELS:
            raise ValueError(f"its size must be from 1 to {MAX_PIXELS:,} pixels")
        codes = np.frombuffer(self.counts.encode(), np.uint8).astype(np.int64) - ord("0")
        if not codes.size or codes.min() < 0 or codes.max() > 63 or codes[-1] & _MORE:
            raise ValueError("its RLE is cut short or holds a foreign character")
        lasts = np.flatnonzero((codes & _MORE) == 0)
        firsts = np.concatenate(([0], lasts[:-1] + 1))
        digits = lasts - firsts + 1
        if digits.max() > _MAX_DIGITS:
            raise ValueError("its RLE holds a run longer than any frame")
        place = np.arange(codes.size) - np.repeat(firsts, digits)
        runs: NDArray[np.int64] = np.add.reduceat((codes & _DIGIT) << (5 * place), firsts)
        runs -= ((codes[lasts] & _NEGATIVE) > 0) << (5 * digits)
        for start in (1, 2):  # from the fourth on, a run is stored relative to the last of its kind
            runs[start::2] = runs[start::2].cumsum()
        if runs.min() < 0 or runs.sum() != self.height * self.width:
            raise ValueError(f"its RLE does not add up to {self.width}x{self.height} pixels")
        return runs

    def area(self) -> int:
        return int(self.runs()[1::2].sum())

    def box(self) -> Box:
        self.runs()
        encoded: Any = {"size": self.size, "counts": self.counts.encode()}
        return Box(*coco.toBbox(encoded).tolist())

    def patch(self) -> Patch:
        """The pixels inside the mask's tight box: none, for an empty mask."""
        runs = self.runs()
        ends = runs.cumsum()
        is_object = np.arange(runs.size) % 2 == 1
        shown = np.flatnonzero(is_object & (runs > 0))
        if not shown.size:
            return Patch(0, 0, np.zeros((0, 0), bool))
        left = int(ends[shown[0]] - runs[shown[0]]) // self.height
        right = int(ends[shown[-1]] - 1) // self.height + 1
        start, stop = left * self.height, right * self.height
        lengths = np.diff(ends.clip(start, stop), prepend=start)
        columns = np.repeat(is_object, lengths).reshape(-1, self.height)
        rows = np.flatnonzero(columns.any(axis=0))
        return Patch(left, int(rows[0]), np.ascontiguousarray(columns[:, rows[0] : rows[-1] + 1].T))

"""COCO's compressed run-length encoding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pycocotools import mask as coco

from masktween.labels.geometry import Box, Patch, Window

MAX_PIXELS = 80_000_000  # in a frame; 8K video has 33 million
Size = tuple[int, int]  # height and width
Runs = NDArray[np.int64]
_MORE, _NEGATIVE, _DIGIT = 0x20, 0x10, 0x1F
_MAX_DIGITS = 6
AT_ONCE = 200  # masks to unpack together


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
    is_sound: bool = field(default=False, init=False, compare=False, repr=False)  # known to be

    @classmethod
    def from_patch(cls, patch: Patch, height: int, width: int) -> "Rle":
        """Encode the part of `patch` that lies in a frame of this size."""
        window = patch.window.overlap(Window(0, 0, width, height))
        if not window:
            return cls.from_edges(np.zeros(0, np.int64), height, width)
        columns = np.zeros((window.width, window.height + 2), bool)
        columns[:, 1:-1] = patch.pixels[window.slices(patch.left, patch.top)].T
        across, down = np.divmod(
            np.flatnonzero(columns[:, 1:] != columns[:, :-1]), window.height + 1
        )
        edges = (across + window.left) * height + down + window.top
        return cls.from_edges(_odd(edges) if window.height == height else edges, height, width)

    @classmethod
    def from_runs(cls, runs: Runs, height: int, width: int) -> "Rle":
        """Raise ValueError unless they cover the frame."""
        check_size(height, width)
        check_runs(runs, height, width)
        edges = runs.cumsum()[:-1]
        return cls.from_edges(edges if runs[1:].all() else _odd(edges), height, width)

    @classmethod
    def from_edges(cls, edges: Runs, height: int, width: int) -> "Rle":
        """From the rising places, counted down the columns, at which the object starts or stops."""
        bounds = np.concatenate(([0], edges[edges < height * width], [height * width]))
        runs = {"size": [height, width], "counts": (bounds[1:] - bounds[:-1]).tolist()}
        return cls.from_coco(coco.frPyObjects(runs, height, width))

    @classmethod
    def from_coco(cls, encoded: Any) -> "Rle":
        """From what pycocotools itself has made."""
        rle = cls(encoded["size"][0], encoded["size"][1], encoded["counts"].decode())
        object.__setattr__(rle, "is_sound", True)
        return rle

    @property
    def size(self) -> Size:
        return self.height, self.width

    def digest(self) -> str:
        """The same for the same pixels, whatever format they have been through."""
        return blake2b(f"{self.height} {self.counts}".encode(), digest_size=8).hexdigest()

    def runs(self) -> Runs:
        """Unpack the text, or raise ValueError."""
        return unpacked([self])[0]

    def to_coco(self) -> Any:
        """The only way to pycocotools, which would trust a damaged text and overrun memory."""
        if not self.is_sound:
            self.runs()
        return {"size": self.size, "counts": self.counts}

    def area(self) -> int:
        return int(coco.area(self.to_coco()))

    def box(self) -> Box:
        return Box(*coco.toBbox(self.to_coco()).tolist())

    def patch(self) -> Patch:
        """The pixels inside the mask's tight box: none, for an empty mask."""
        return _patch(self, self.runs())


def patches(rles: Sequence[Rle]) -> Iterator[Patch]:
    for start in range(0, len(rles), AT_ONCE):
        some = rles[start : start + AT_ONCE]
        runs, bounds = unpacked(some)
        yield from (
            _patch(rle, runs[a:b]) for rle, (a, b) in zip(some, pairwise(bounds), strict=True)
        )


def _patch(rle: Rle, runs: Runs) -> Patch:
    if runs.size > 1 and not runs[1:].all():  # pycocotools would box the empty runs too
        rle = Rle.from_runs(runs, *rle.size)
        runs = rle.runs()
    left, top, width, height = map(int, rle.box())
    if not width:
        return Patch(0, 0, np.zeros((0, 0), bool))
    across, down = np.divmod(runs[: runs.size // 2 * 2].cumsum(), rle.height)
    edges = (across - left) * height + np.maximum(down - top, 0)
    edges = np.concatenate(([0], edges, [width * height]))
    columns = alternating(edges[1:] - edges[:-1]).reshape(width, height)
    return Patch(left, top, np.ascontiguousarray(columns.T))


def alternating(runs: Runs) -> NDArray[np.bool_]:
    """Background and object in turn, each as long as its run."""
    values = np.zeros(runs.size, bool)
    values[1::2] = True
    return values.repeat(runs)


def union(rles: Sequence[Rle]) -> Rle:
    if len({rle.size for rle in rles}) > 1:
        raise ValueError("its parts differ in size")
    return rles[0] if len(rles) == 1 else Rle.from_coco(coco.merge([r.to_coco() for r in rles]))


def shared_area(one: Rle, other: Rle) -> int:
    return int(coco.area(coco.merge([one.to_coco(), other.to_coco()], intersect=True)))


def covered(rles: Sequence[Rle], others: Sequence[Rle]) -> NDArray[np.float64]:
    """The share of each of `rles` that lies in each of `others`; below zero if sizes differ."""
    ours, theirs = ([rle.to_coco() for rle in some] for some in (rles, others))
    return np.reshape(coco.iou(ours, theirs, [1] * len(theirs)), (len(ours), len(theirs)))


def check_size(height: int, width: int) -> None:
    if height < 1 or width < 1 or height * width > MAX_PIXELS:
        raise ValueError(f"its size must be from 1 to {MAX_PIXELS:,} pixels")


def check_runs(runs: Runs, height: int, width: int) -> None:
    total = height * width
    if not runs.size or runs.min() < 0 or runs.max() > total or runs.sum() != total:
        raise ValueError(f"its RLE does not add up to {width}x{height} pixels")


def unpacked(rles: Sequence[Rle]) -> tuple[Runs, list[int]]:
    """The runs of all, end to end, and where each one's start and stop; or ValueError.

    Many at once take a fraction of the time.
    """
    for rle in rles:
        check_size(rle.height, rle.width)
    codes = np.frombuffer("".join([rle.counts for rle in rles]).encode(), np.uint8) - ord("0")
    ends = np.cumsum([0] + [len(rle.counts) for rle in rles])
    if not all(rle.counts for rle in rles) or codes.max() > 63 or codes[ends - 1].max() & _MORE:
        raise ValueError("its RLE is cut short or holds a foreign character")
    lasts = np.flatnonzero(codes < _MORE)
    runs, bounds = _numbers(codes, lasts), lasts.searchsorted(ends)
    # From the fourth on, a run is stored relative to the last of its kind.
    firsts, runs[bounds[:-1]] = runs[bounds[:-1]], 0
    for kind in (0, 1):
        totals, own = np.concatenate(([0], runs[kind::2])).cumsum(), (bounds + 1 - kind) // 2
        runs[kind::2] = totals[1:] - totals[own[:-1]].repeat(own[1:] - own[:-1])
    runs[bounds[:-1]] = firsts
    is_bounded = runs.min() >= 0 and runs.max() <= MAX_PIXELS
    for rle, total in zip(rles, np.add.reduceat(runs, bounds[:-1]).tolist(), strict=True):
        if not is_bounded or total != rle.height * rle.width:
            raise ValueError(f"its RLE does not add up to {rle.width}x{rle.height} pixels")
        object.__setattr__(rle, "is_sound", True)
    return runs, bounds.tolist()


def _numbers(codes: NDArray[np.uint8], lasts: Runs) -> Runs:
    """Each has five bits a character, the lowest first; the last character holds its sign."""
    numbers: Runs = (codes[lasts] ^ _NEGATIVE).astype(np.int64) - _NEGATIVE
    longer, places = np.arange(lasts.size), lasts
    for _ in range(_MAX_DIGITS):
        goes_on = np.flatnonzero(codes[places - 1] >= _MORE)
        if not goes_on.size:
            return numbers
        longer, places = longer[goes_on], places[goes_on] - 1
        numbers[longer] = numbers[longer] << 5 | codes[places] & _DIGIT
    raise ValueError("its RLE holds a run longer than any frame")


def _odd(edges: Runs) -> Runs:
    """Two edges in one place are none."""
    places, counts = np.unique(edges, return_counts=True)
    return places.compress(counts % 2 == 1)

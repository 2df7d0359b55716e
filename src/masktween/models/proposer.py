"""The one interface of every model that finds objects which nobody has drawn."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Protocol

from masktween.formats.frames import Frames
from masktween.labels import Mask

Tracklet = list[Mask]  # one object in one window, in order of time, with no id yet


def unbroken(masks: Tracklet) -> Iterator[Tracklet]:
    """Cut wherever a mask's box does not touch that of the one before."""
    shown = [mask for mask in masks if mask.rle.area()]
    places = [mask.rle.box().window() for mask in shown]
    leaps = (at for at, (one, other) in enumerate(pairwise(places), 1) if not one.overlap(other))
    return (shown[start:stop] for start, stop in pairwise([0, *leaps, len(shown)]))


class Proposer(Protocol):
    @property
    def name(self) -> str:
        """What its masks give as their origin."""

    @property
    def length(self) -> int:
        """The most frames that it takes at once."""

    def propose(self, windows: Sequence[list[int]], frames: Frames) -> Iterator[list[Tracklet]]:
        """What it finds in each window, in turn."""


class Nothing:
    name, length = "nothing", 1

    def propose(self, windows: Sequence[list[int]], frames: Frames) -> Iterator[list[Tracklet]]:
        return ([] for _ in windows)

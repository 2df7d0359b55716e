"""The one interface of every model that finds objects which nobody has drawn."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from masktween.formats.frames import Frames
from masktween.labels import Mask

Tracklet = list[Mask]  # one object in one window, in order of time, with no id yet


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

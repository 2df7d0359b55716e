"""The one interface of every model that fills."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

from masktween.formats.frames import Frames
from masktween.labels import Box, Mask, Patch


@dataclass(frozen=True, eq=False)
class Gap:
    """Frames of one track to fill, between two keyframes or to one side of a single keyframe."""

    keyframes: tuple[Mask] | tuple[Mask, Mask]
    boxes: dict[int, Box | None]  # by frame, in order; None where no box was drawn

    def progress(self, frame: int) -> float:
        """0 at the first keyframe, 1 at the second."""
        first, last = self.keyframes[0].frame, self.keyframes[-1].frame
        return (frame - first) / (last - first) if last > first else 0.0

    def box(self, frame: int) -> Box:
        """The box that was drawn, else the keyframes' boxes moved at a steady pace."""
        if drawn := self.boxes[frame]:
            return drawn
        return self._ends[0].towards(self._ends[-1], self.progress(frame))

    @cached_property
    def _ends(self) -> list[Box]:
        return [keyframe.rle.box() for keyframe in self.keyframes]


class Guess(NamedTuple):
    gap: Gap
    frame: int
    patch: Patch | None  # None: the object cannot be seen
    confidence: float  # 0 to 1


class Filler(Protocol):
    @property
    def name(self) -> str:
        """What its masks give as their origin."""

    def fill(self, gaps: Sequence[Gap], frames: Frames) -> Iterator[Guess]:
        """One guess for each frame of each gap, in any order."""

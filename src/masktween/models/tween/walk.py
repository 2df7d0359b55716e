"""A gap is filled from its keyframes inward, each sure mask helping the next."""

from collections import deque
from collections.abc import Sequence

from masktween.models.filler import Gap
from masktween.models.tween.evidence import Reference
from masktween.models.tween.views import Shot


class Known:
    """A shot, and its crops at the sides that have been asked for."""

    def __init__(self, shot: Shot) -> None:
        self.shot = shot
        self._references: dict[int, Reference] = {}

    def reference(self, side: int) -> Reference:
        if side not in self._references:
            self._references[side] = Reference(self.shot, side)
        return self._references[side]


class Walk:
    def __init__(self, gap: Gap, keyframes: Sequence[Known]) -> None:
        self.gap = gap
        self.known = list(keyframes)  # what the next frames are filled from
        self.recent = [one.shot for one in keyframes]  # what their place is guessed from
        self._is_open = len(keyframes) == 1
        self._waiting = deque(sorted(gap.boxes, key=lambda f: abs(f - gap.keyframes[0].frame)))

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def next_frames(self) -> list[int]:
        frames = [self._waiting.popleft()]
        if self._waiting and not self._is_open:
            frames.append(self._waiting.pop())
        return frames

    def learn(self, shot: Shot) -> None:
        if self._is_open:  # the keyframe stays a reference, so that the mask cannot drift
            self.known[1:] = [Known(shot)]
            self.recent = [self.recent[-1], shot]
        elif self._waiting:
            end = int(shot.frame > self._waiting[0])
            self.known[end], self.recent[end] = Known(shot), shot

    def lose(self) -> list[int]:
        """The object was not seen. With no keyframe ahead it is gone: these frames are given up."""
        if not self._is_open:
            return []
        rest = list(self._waiting)
        self._waiting.clear()
        return rest

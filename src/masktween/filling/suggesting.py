"""Which frames a person should draw next."""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from masktween.labels import Clip, Pixels

_RELIEF = 0.8  # the share of a mask's error that goes, were a keyframe to come right up to it
_REACH = 60  # frames; a keyframe helps no mask that is further off


class Suggestion(NamedTuple):
    frame: int
    gain: float  # the J, summed over masks, that drawing the frame's filled masks should add
    tracks: tuple[str, ...]  # the least sure first


class _Stretch:
    """One track's filled masks between two of its keyframes."""

    def __init__(
        self, track: str, ends: list[float], frames: list[int], errors: list[float]
    ) -> None:
        self.track, self.frames, self.errors = track, np.array(frames), np.array(errors, float)
        self._distances = np.minimum(self.frames - ends[0], ends[1] - self.frames)

    def gains(self) -> dict[int, float]:
        return {int(frame): float(self._relief(frame)[1].sum()) for frame in self.frames}

    def draw(self, frame: int) -> None:
        near, relief = self._relief(frame)
        self.errors[near] -= relief
        self._distances = np.minimum(self._distances, abs(self.frames - frame))

    def _relief(self, frame: int) -> tuple[slice, Pixels]:
        near = slice(*self.frames.searchsorted([frame - _REACH, frame + _REACH]))
        apart = abs(self.frames[near] - frame)
        share = _RELIEF * (1 - apart / (self._distances[near] + 1)).clip(0)
        return near, self.errors[near] * np.where(apart, share, 1)


def suggest(clip: Clip, count: int) -> list[Suggestion]:
    """Greedily, so that each counts only what those before it leave wrong."""
    stretches = [
        stretch for own in clip.tracks().values() for stretch in _stretches(Clip(tuple(own)))
    ]
    gains: dict[int, dict[_Stretch, float]] = defaultdict(dict)
    changed = stretches
    found: list[Suggestion] = []
    for _ in range(count):
        for stretch in changed:
            for frame, gain in stretch.gains().items():
                gains[frame][stretch] = gain
        done = {one.frame for one in found}
        totals = {frame: sum(own.values()) for frame, own in gains.items() if frame not in done}
        if not any(totals.values()):
            break
        frame = max(totals, key=totals.__getitem__)
        changed = sorted(gains[frame], key=gains[frame].__getitem__, reverse=True)
        found.append(Suggestion(frame, totals[frame], tuple(one.track for one in changed)))
        for stretch in changed:
            stretch.draw(frame)
    return found


def _stretches(track: Clip) -> list[_Stretch]:
    masks, found = track.masks, []
    drawn = [at for at, mask in enumerate(masks) if mask.is_manual]
    for first, last in pairwise([-1, *drawn, len(masks)]):
        if own := [mask for mask in masks[first + 1 : last] if not mask.is_accepted]:
            ends = [masks[first].frame if first >= 0 else -np.inf]
            ends += [masks[last].frame if last < len(masks) else np.inf]
            errors = [1 - mask.confidence for mask in own]
            found.append(_Stretch(own[0].track, ends, [mask.frame for mask in own], errors))
    return found

"""Join each window's tracklets to the tracks so far, by how they overlap."""

from itertools import groupby

import numpy as np

from masktween.labels import Box, Mask
from masktween.labels.linking import paired
from masktween.labels.rle import shared_area
from masktween.models.proposer import Tracklet

_LEAST_IOU = 0.2
_PATIENCE = 4  # frames for which a track that is lost can be taken up again


class Track(dict[int, Mask]):
    """Masks by frame."""

    last = 0  # frame

    def take(self, tracklet: Tracklet) -> None:
        """Where two show it on a frame, the surer one counts."""
        self.last = max(self.last, tracklet[-1].frame)
        for mask in tracklet:
            self[mask.frame] = max(mask, self.get(mask.frame, mask), key=lambda m: m.confidence)

    def iou(self, tracklet: Tracklet) -> float | None:
        """Of their masks, on the frames that both show; None if there are none."""
        if self[self.last].category != tracklet[0].category:
            return 0.0
        pairs = [(self[mask.frame].rle, mask.rle) for mask in tracklet if mask.frame in self]
        shared = sum(shared_area(*pair) for pair in pairs)
        return shared / (sum(a.area() + b.area() for a, b in pairs) - shared) if pairs else None


class Linker:
    def __init__(self, numbers: list[int]) -> None:
        self.tracks: list[Track] = []
        self._open: list[Track] = []
        self._times = {number: time for time, number in enumerate(numbers)}

    def add(self, start: int, tracklets: list[Tracklet]) -> None:
        """An object that moves to another slot within the window has two, one after the other."""
        self._open = [track for track in self._open if self._is_recent(track, start)]
        taken: dict[int, int] = {}  # up to which frame each open track has a tracklet of these
        ordered = sorted(_distinct(tracklets), key=lambda one: one[0].frame)
        for first, group in groupby(ordered, lambda one: one[0].frame):
            own = list(group)
            free = [at for at in range(len(self._open)) if taken.get(at, first - 1) < first]
            ious = [[self._iou(self._open[at], tracklet) for at in free] for tracklet in own]
            pairs = paired(1 - np.array(ious), 1 - _LEAST_IOU)
            for row, tracklet in enumerate(own):
                if row not in pairs:
                    self.tracks.append(Track())
                    self._open.append(self.tracks[-1])
                at = free[pairs[row]] if row in pairs else len(self._open) - 1
                taken[at] = tracklet[-1].frame
                self._open[at].take(tracklet)

    def _is_recent(self, track: Track, frame: int) -> bool:
        return self._times[frame] - self._times[track.last] <= _PATIENCE

    def _iou(self, track: Track, tracklet: Tracklet) -> float:
        """Of their masks where both are shown; else of the boxes where one ends and one begins."""
        first, last = tracklet[0], track[track.last]
        if not self._is_recent(track, first.frame):
            return 0.0
        iou = track.iou(tracklet)
        return _box_iou(last.rle.box(), first.rle.box()) if iou is None else iou


def _distinct(tracklets: list[Tracklet]) -> list[Tracklet]:
    """Several slots may answer for one object. As tracks, they would share its pixels out."""
    shown = ([mask for mask in tracklet if mask.rle.area()] for tracklet in tracklets)
    objects: list[Track] = []
    for own in sorted(filter(None, shown), key=lambda one: -sum(m.confidence for m in one)):
        same = next((one for one in objects if (one.iou(own) or 0) >= _LEAST_IOU), None)
        if same is None:
            objects.append(same := Track())
        same.take(own)
    return [[one[frame] for frame in sorted(one)] for one in objects]


def _box_iou(one: Box, other: Box) -> float:
    overlap = one.window().overlap(other.window())
    shared = overlap.width * overlap.height if overlap else 0
    return shared / (one.w * one.h + other.w * other.h - shared)

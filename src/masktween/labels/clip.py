"""The labels of one video."""

from collections import defaultdict
from dataclasses import dataclass

from masktween.labels.geometry import Box
from masktween.labels.rle import Rle

MANUAL = "manual"
Boxes = dict[tuple[int, str], Box]  # by frame and track


@dataclass(frozen=True, slots=True)
class Mask:
    frame: int
    track: str
    category: str
    rle: Rle
    origin: str = MANUAL  # or the model that made it
    confidence: float = 1.0

    @property
    def key(self) -> tuple[int, str]:
        return self.frame, self.track


@dataclass(frozen=True, slots=True)
class Clip:
    masks: tuple[Mask, ...]
    ignored: tuple[Mask, ...] = ()  # regions that are never filled, scored or trained on

    def tracks(self) -> dict[str, list[Mask]]:
        """Each track's masks in order of time."""
        tracks = defaultdict(list)
        for mask in sorted(self.masks, key=lambda mask: mask.frame):
            tracks[mask.track].append(mask)
        return dict(tracks)

"""The train split, as tracks whose pictures are decoded when they are drawn."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from masktween.datasets.index import Index
from masktween.formats.frames import Frames
from masktween.labels import Mask, Pixels
from masktween.models.tween.evidence import SIDES, side_for
from masktween.models.tween.views import Shot

MIN_SIDE, _MIN_AREA = 4, 30  # pixels; a smaller mask teaches only noise
_KEPT_BYTES = 3 * 2**30  # of decoded frames
_SHRUNK = 0.3  # how often an object is shown smaller than it is filled, against 1 at its own size


class Track(NamedTuple):
    clip: int
    masks: list[Mask]


class Footage:
    """Data sets are drawn from equally, and a long track less often than its length."""

    def __init__(self, index: Index, chosen: pd.Series | None = None) -> None:
        """Only `chosen` rows are picked, though the others serve as their neighbours."""
        is_broad = index.table[["w", "h"]].min(axis=1) >= MIN_SIDE
        table = index.table[is_broad & (index.table["area"] >= _MIN_AREA)]
        rows = table if chosen is None else table[chosen[table.index]]
        wanted = set(zip(rows["clip"], rows["frame"], rows["track"], strict=True))
        self._frames: list[Frames] = []
        self._places: list[tuple[Track, int]] = []
        sources = []
        for source in table["source"].unique():
            for name, clip, frames in index.only(table[table["source"] == source]).clips():
                for masks in clip.tracks().values():
                    track = Track(len(self._frames), masks)
                    ranks = [at for at, mask in enumerate(masks) if (name, *mask.key) in wanted]
                    self._places += [(track, rank) for rank in ranks]
                    sources += [source] * len(ranks)
                self._frames.append(frames)
        weights = np.array([len(track.masks) ** -0.3 for track, _ in self._places])
        for source in set(sources):
            own = np.equal(sources, source)
            weights[own] /= weights[own].sum()
        sides = np.array([side_for(track.masks[rank].rle.box()) for track, rank in self._places])
        self._odds = {
            side: np.cumsum(weights * np.select([sides == side, sides > side], [1, _SHRUNK], 1e-6))
            for side in SIDES
        }
        frame_bytes = 3 * max((table["height"] * table["width"]).mean(), 1) if len(table) else 1
        self._image = lru_cache(int(_KEPT_BYTES / frame_bytes) + 1)(self._read)

    def __len__(self) -> int:
        return len(self._places)

    def pick(self, rng: Generator, side: int) -> tuple[Track, int]:
        """A track, and a place in it where the object is large enough for a crop of this side."""
        odds = self._odds[side]
        return self._places[int(np.searchsorted(odds, rng.random() * odds[-1]))]

    def shot(self, track: Track, rank: int) -> Shot:
        mask = track.masks[rank]
        return Shot(mask.frame, self._image(track.clip, mask.frame), mask.rle.patch())

    def picture(self, rng: Generator) -> Pixels:
        track, rank = self.pick(rng, SIDES[1])
        return self._image(track.clip, track.masks[rank].frame)

    def _read(self, clip: int, frame: int) -> Pixels:
        return self._frames[clip].read(frame)

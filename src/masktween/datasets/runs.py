"""Stretches of a clip in which no labelled frame is missing."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from masktween.datasets.index import Index
from masktween.formats.frames import Frames
from masktween.labels import Clip


class Run(NamedTuple):
    name: str
    clip: Clip
    frames: Frames


def runs(index: Index, shortest: int = 1) -> Iterator[Run]:
    """A clip that is labelled on every fifth frame has runs in steps of five."""
    for name, clip, frames in index.clips():
        steps = np.diff(frames.numbers)
        breaks = np.flatnonzero(steps > steps.min(initial=2**62)) + 1
        for run in np.split(frames.numbers, breaks):
            if len(run) >= shortest:
                own = frames.renumbered({number: number for number in run.tolist()})
                masks, ignored = (
                    tuple(mask for mask in some if mask.frame in own)
                    for some in (clip.masks, clip.ignored)
                )
                yield Run(f"{name} from {run[0]}", replace(clip, masks=masks, ignored=ignored), own)

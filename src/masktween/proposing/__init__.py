"""Run a proposer over overlapping windows, and link what it finds into tracks."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from masktween.filling.overlaps import settle
from masktween.formats.frames import Frames
from masktween.labels import Clip, Mask, by_frame
from masktween.models.proposer import Proposer
from masktween.proposing.linking import Linker, Track

LEAST = 0.5  # the score of a track that is worth showing
_DOUBT = 2  # frames of no confidence that every track is given, so a flicker scores low


def propose_clip(proposer: Proposer, frames: Frames, least: float = 0.0) -> Clip:
    """The tracks that score `least` or more. Each mask's confidence is its track's score."""
    linker, own = Linker(frames.numbers), list(windows(frames.numbers, proposer.length))
    for window, tracklets in zip(own, proposer.propose(own, frames), strict=True):
        linker.add(window[0], tracklets)
    names, masks = map(str, count(1)), []
    for track in linker.tracks:
        if (score := _score(track)) >= least:
            name = next(names)
            masks += [replace(mask, track=name, confidence=score) for mask in track.values()]
    settled: list[Mask] = [m for shown in by_frame(masks).values() for m in settle((), shown)]
    return Clip(tuple(settled))


def windows(numbers: list[int], length: int) -> Iterator[list[int]]:
    """Each shares half of itself with the next, and all are as long as can be.

    >>> list(windows([0, 1, 2, 3, 4, 5, 6], 4))
    [[0, 1, 2, 3], [2, 3, 4, 5], [3, 4, 5, 6]]
    """
    last = max(len(numbers) - length, 0)
    for start in (*range(0, last, length - length // 2), last):
        yield numbers[start : start + length]


def _score(track: Track) -> float:
    return sum(mask.confidence for mask in track.values()) / (len(track) + _DOUBT)

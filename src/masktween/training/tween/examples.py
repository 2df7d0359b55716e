"""One frame to fill, with its references and its answer."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from masktween.labels import Box, Patch
from masktween.models.tween.evidence import Evidence, Reference, Target, gather
from masktween.models.tween.views import Shot
from masktween.training.tween import mishaps
from masktween.training.tween.footage import MIN_SIDE, Footage, Track
from masktween.training.tween.scenes import Take, generated

_STEPS, _STEP_ODDS = (1, 2, 3, 4, 5, 7, 10), (0.36, 0.2, 0.17, 0.1, 0.1, 0.045, 0.025)
_BREAK = 12  # a track's neighbours are too far apart past this many of its usual steps


class Example(NamedTuple):
    evidence: Evidence
    truth: Shot | None  # None where the object is hidden


def draw(
    rng: Generator, footage: Footage, side: int, size: float, generated_share: float
) -> Example:
    """For a crop of this side, with objects about `size` pixels across where they are repainted."""
    while True:
        steps = _steps(rng)
        is_generated = rng.random() < generated_share
        is_occluded = rng.random() < 0.22
        if is_generated:
            takes = generated(rng, footage, size * rng.uniform(0.75, 1.05), [0, *steps])
        else:
            takes = _real(rng, footage, side, size, steps, is_occluded)
        if not takes[0].patch:
            continue
        box = takes[0].patch.box
        if is_occluded:
            takes = mishaps.occluded(rng, footage, takes, box, wholly=rng.random() < 0.15)
        if rng.random() < (0.06 if is_generated else 0.16):
            takes = mishaps.cut_off(rng, takes, box)
        if is_generated or is_occluded:
            takes = mishaps.filmed(rng, takes)
        if example := _example(rng, takes, box, side):
            return example


def _steps(rng: Generator) -> list[int]:
    """From the frame to its references: mostly one on each side."""
    before, after = rng.choice(_STEPS, 2, p=_STEP_ODDS).tolist()
    luck, way = rng.random(), int(rng.choice([-1, 1]))
    if luck < 0.2:
        return [-1, 1]
    if luck < 0.28:
        return [way * min(before, after)]
    if luck < 0.36:  # following an object beyond its last keyframe
        return [way, way * (1 + after)]
    return [-before, after]


def _real(
    rng: Generator, footage: Footage, side: int, size: float, steps: list[int], is_repainted: bool
) -> list[Take]:
    track, rank = footage.pick(rng, side)
    ranks = [rank, *_neighbours(track, rank, steps)]
    shots = [footage.shot(track, one) for one in ranks]
    takes = [Take(shot.frame, shot.image, shot.patch) for shot in shots if shot.image is not None]
    is_bent = len(takes) == 1 or rng.random() < 0.15
    # Shrinking saves time, but loses a mask's thinnest parts.
    takes = mishaps.closed_in(takes, size if is_bent or is_repainted else math.inf)
    if not takes[0].patch:
        return takes
    across = max(takes[0].patch.box[2:])
    if len(takes) == 1:  # a still, which is set in motion
        still = takes[0]
        moved = [mishaps.bent(rng, still._replace(frame=s), 2 * s, across) for s in steps]
        return mishaps.filmed(rng, [still._replace(frame=0), *moved])
    if is_bent:
        return [takes[0], *(mishaps.bent(rng, take, 2, across) for take in takes[1:])]
    return takes


def _neighbours(track: Track, rank: int, steps: Sequence[int]) -> list[int]:
    frames = np.array([mask.frame for mask in track.masks])
    if len(frames) == 1:
        return []
    near = np.flatnonzero(abs(frames - frames[rank]) <= _BREAK * np.median(np.diff(frames)))

    def reached(way: int) -> set[int]:
        """The first mask that is at least so far off: among sparse keyframes, mostly the next."""
        aims = frames[rank] + way * np.array(steps)
        later, earlier = frames.searchsorted(aims), frames.searchsorted(aims, "right") - 1
        ranks = np.where(aims > frames[rank], later, earlier).clip(near[0], near[-1])
        return set(ranks.tolist()) - {rank}

    return sorted(reached(1) or reached(-1))


def _example(rng: Generator, takes: Sequence[Take], box: Box, side: int) -> Example | None:
    own, *others = takes
    shots = [Shot(t.frame, t.image, t.patch) for t in others if t.patch and _is_clear(t.patch)]
    if not shots:
        return None
    if rng.random() < 0.015:
        shots[0] = Shot(shots[0].frame, None, shots[0].patch)
    drawn = own.patch is not None and rng.random() < 0.6
    if own.patch and (drawn or (_is_clear(own.patch) and rng.random() < 0.8)):
        box = own.patch.box
    if drawn:
        box = _jittered(rng, box, 0 if rng.random() < 0.6 else rng.uniform(0.01, 0.035), 0)
    elif rng.random() < 0.07:  # a search that has gone astray, perhaps to a neighbour
        across, down = rng.choice([-1, 1]) * rng.uniform(0.6, 1.6), rng.normal(0, 0.3)
        box = box._replace(x=box.x + across * box.w, y=box.y + down * box.h)
    elif rng.random() < 0.55:  # as a first look leaves it
        box = _jittered(rng, box, rng.uniform(0.005, 0.04), 0)
    else:
        box = _jittered(rng, box, rng.uniform(0.02, 0.09), rng.uniform(0, 0.12))
    shown = box.inside(*own.image.shape[:2])
    if not shown or min(shown.w, shown.h) < 3:
        return None
    references = [Reference(shots[at], side) for at in rng.permutation(len(shots))]
    evidence = gather(Target(own.frame, own.image, shown, drawn), references)
    return Example(evidence, Shot(own.frame, own.image, own.patch) if own.patch else None)


def _is_clear(patch: Patch) -> bool:
    return min(patch.box.w, patch.box.h) >= MIN_SIDE


def _jittered(rng: Generator, box: Box, sides: float, shift: float) -> Box:
    left, top, right, bottom = rng.normal(0, sides, 4) + np.tile(rng.normal(0, shift, 2), 2)
    x, y = box.x + left * box.w, box.y + top * box.h
    return Box(x, y, box.w * (1 + right - left), box.h * (1 + bottom - top))

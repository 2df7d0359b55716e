"""Estimate the quality of a fill from keyframes alone, by hiding them in turn.

A hidden keyframe lies amid a gap of twice the width, so it is harder than the frames that are
really filled. Its error is scaled down by each frame's remoteness, a x b / (a + b) for keyframes a
and b frames away, which is how the variance of a random walk between two known points goes.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import NamedTuple

import numpy as np

from masktween.errors import InputError
from masktween.filling.engine import fill_clip
from masktween.filling.keyframes import Keyframes
from masktween.filling.plan import Scope, plan_gaps
from masktween.formats.frames import Frames
from masktween.labels import Boxes, Clip, Mask, Pixels
from masktween.metrics.masks import score_mask
from masktween.models.filler import Filler

# Of J and of F: the error that no spacing removes, and the power by which the rest grows.
_FLOORS, _POWERS, _POWER_DOUBT = (4.5, 1.0), (0.7, 0.8), 0.25
_FLOOR_SHARE = 0.6  # of the measured error, at most
_FEWEST, _ENOUGH, _MOST_FRAMES = 3, 20, 3000  # trials; and frames to fill in them, past enough
_FURTHEST = 2  # times the gaps that were tried: no wider spacing is vouched for


class Footage(NamedTuple):
    keyframes: Clip
    frames: Frames
    boxes: Boxes | None


@dataclass(frozen=True)
class Range:
    """In percent; the bounds are a 90% interval."""

    expected: float
    lower: float
    upper: float


@dataclass(frozen=True)
class Estimate:
    J: Range
    F: Range
    spacing: float  # of the keyframes, in frames: the median
    trials: int
    widest: int | None  # the spacing that holds the target; 1 if none does
    is_beyond: bool  # whether a wider one might hold it too


class _Trial(NamedTuple):
    clip: int
    rank: int
    before: Mask
    hidden: Mask
    after: Mask

    @property
    def width(self) -> int:
        return self.after.frame - self.before.frame


def estimated(filler: Filler, footage: Sequence[Footage], target: float | None) -> Estimate:
    from masktween.metrics.resampling import ratio_bounds  # SciPy is slow to import

    wanted = np.array([one for own in footage for one in _remoteness_of_gaps(own)])
    trials = _sampled([trial for at, own in enumerate(footage) for trial in _trials(at, own)])
    errors = _errors(filler, footage, trials)
    tried = np.array([_remoteness(t.hidden.frame, t.before.frame, t.after.frame) for t in trials])
    wanted = wanted if wanted.size else tried
    tracks = np.unique([f"{one.clip} {one.hidden.track}" for one in trials], return_inverse=True)[1]
    units = tracks if tracks.max() >= _ENOUGH // 2 else np.arange(len(trials))

    def score(measure: int, error: float, remoteness: Pixels, doubt: float = 0) -> float:
        floor, power = min(_FLOORS[measure], _FLOOR_SHARE * error), _POWERS[measure] + doubt
        growth = (remoteness**power).mean() / (tried**power).mean()
        return round(max(100 - float(floor + (error - floor) * growth), 0), 2)

    ranges = []
    for measure, own in enumerate(errors.T):
        bounds = ratio_bounds(np.bincount(units, own), np.bincount(units), 0.95, seed=0)
        ends = [score(measure, e, wanted, d) for e in bounds for d in (-_POWER_DOUBT, _POWER_DOUBT)]
        ranges.append(Range(score(measure, own.mean(), wanted), min(ends), max(ends)))
    spacing, widest = median(trial.width for trial in trials) / 2, None
    furthest = int(2 * _FURTHEST * spacing)
    if target is not None:
        widest, error = 1, errors[:, 0].mean()
        while widest < furthest:
            if score(0, error, _remoteness(np.arange(1, widest + 1), 0, widest + 1)) < target:
                break
            widest += 1
    return Estimate(ranges[0], ranges[1], spacing, len(trials), widest, widest == furthest)


def _remoteness(frame: int | Pixels, first: int, last: int) -> Pixels:
    if first == last:
        return np.abs(frame - first)
    return np.multiply(frame - first, last - frame) / (last - first)


def _remoteness_of_gaps(own: Footage) -> Iterator[float]:
    for gap in plan_gaps(own.keyframes, own.frames, Scope(own.boxes))[0]:
        ends = gap.keyframes[0].frame, gap.keyframes[-1].frame
        yield from _remoteness(np.array(list(gap.boxes)), *ends)


def _trials(clip: int, own: Footage) -> Iterator[_Trial]:
    """Each keyframe between two others, where the object is not known to leave in between."""
    keyframes = Keyframes(own.keyframes)
    for track, masks in keyframes.tracks.items():
        for rank, three in enumerate(zip(masks, masks[1:], masks[2:], strict=False)):
            sides = (keyframes.sources((mask.frame, track), False) for mask in three[1:])
            if three[1].frame in own.frames and all(len(side) == 2 for side in sides):
                yield _Trial(clip, rank, *three)


def _sampled(trials: list[_Trial]) -> list[_Trial]:
    if len(trials) < _FEWEST:
        raise InputError(
            f"an estimate needs {_FEWEST} keyframes that each lie between two others of their "
            f"track, and there are {len(trials)}"
        )
    random.Random(0).shuffle(trials)
    count = np.cumsum([trial.width for trial in trials]).searchsorted(_MOST_FRAMES)
    return trials[: max(int(count), _ENOUGH)]


def _errors(filler: Filler, footage: Sequence[Footage], trials: list[_Trial]) -> Pixels:
    """(trials, 2): what J and F lack. One fill hides every second keyframe, another the rest."""
    errors = np.zeros((len(trials), 2))
    for clip, turn in sorted({(one.clip, one.rank % 2) for one in trials}):
        own = {str(at): t for at, t in enumerate(trials) if (t.clip, t.rank % 2) == (clip, turn)}
        _, frames, given = footage[clip]
        ends = (replace(m, track=name) for name, t in own.items() for m in (t.before, t.after))
        boxes = None
        if given is not None:
            boxes = {(t.hidden.frame, name): t.hidden.rle.box() for name, t in own.items()}
            boxes |= {
                (frame, name): given[frame, t.hidden.track]
                for name, t in own.items()
                for frame in range(t.before.frame + 1, min(t.after.frame, frames.numbers[-1] + 1))
                if (frame, t.hidden.track) in given and frame != t.hidden.frame
            }
        answers = {m.key: m.rle for m in fill_clip(filler, frames, Clip(tuple(ends)), boxes).filled}
        frames.forget()
        for name, trial in own.items():
            found = score_mask(answers.get((trial.hidden.frame, name)), trial.hidden.rle)
            errors[int(name)] = 100 - found.J, 100 - found.F
    return errors

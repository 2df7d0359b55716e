"""Score masks against the truth."""

from collections.abc import Iterable
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from masktween.api.models import AnyPath
from masktween.datasets.loading import Labels, load
from masktween.datasets.matching import boxes_of, matched
from masktween.errors import InputError
from masktween.labels import Clip, Key, Mask, Rle
from masktween.metrics.masks import score_mask


class Score(NamedTuple):
    J: float  # percent
    F: float  # percent, on each object's crop
    masks: int
    missing: int  # of those; each scores 0


def score(predicted: AnyPath, truth: AnyPath, *, skip: AnyPath | None = None) -> Score:
    """Means over the true masks, less the empty ones and those that `skip` holds.

    >>> clip = getfixture("demo")
    >>> score(clip / "keys.txt", clip / "truth.txt")
    Score(J=40.0, F=40.0, masks=5, missing=3)
    """
    answers, true = load(Path(predicted)), load(Path(truth))
    skipped = None if skip is None else load(Path(skip))
    if not any(answers.named(clip, true) for clip in true.clips):
        raise InputError(f"{predicted}: has no clip of the same name as one in {truth}")
    pairs = []
    for clip in true.clips:
        given, left_out = (
            _as_in(answers, clip, true),
            _as_in(skipped, clip, true) if skipped else {},
        )
        pairs += [(given.get(mask.key), mask) for mask in clip.masks if mask.key not in left_out]
    return scored(pairs, str(predicted), f"{truth}" + (f", beyond {skip}," if skip else ""))


def scored(pairs: Iterable[tuple[Rle | None, Mask]], predicted: str, truth: str) -> Score:
    asked = [(answer, true) for answer, true in pairs if true.rle.area()]
    if not asked:
        raise InputError(f"{truth} holds no mask to score")
    for answer, true in asked:
        if answer and answer.size != true.rle.size:
            raise InputError(
                f"{predicted}: id {true.track} in frame {true.frame} is "
                f"{answer.width}x{answer.height}, but {true.rle.width}x{true.rle.height} in {truth}"
            )
    scores = [score_mask(answer, true.rle) for answer, true in asked]
    missing = sum(answer is None for answer, _ in asked)
    return Score(fmean(s.J for s in scores), fmean(s.F for s in scores), len(scores), missing)


def _as_in(labels: Labels, clip: Clip, truth: Labels) -> dict[Key, Rle]:
    """Its masks of that clip, under the truth's ids.

    Tracks are matched by place where ids were made up, or two formats have none in common.
    """
    own = labels.named(clip, truth) or Clip(())
    is_foreign = (
        own.aliases or clip.aliases or labels.documents[0].format != truth.documents[0].format
    )
    is_apart = is_foreign and not {m.track for m in own.masks} & {m.track for m in clip.masks}
    names = (
        matched(boxes_of(own), boxes_of(clip))
        if is_apart or own.is_linked or clip.is_linked
        else {}
    )
    return {(mask.frame, names.get(mask.track, mask.track)): mask.rle for mask in own.masks}

"""Score masks against the truth."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from masktween.api.models import AnyPath
from masktween.datasets.loading import Labels, load
from masktween.datasets.matching import boxes_of, matched
from masktween.errors import InputError
from masktween.labels import Clip, Key, Rle
from masktween.metrics.davis import object_scores
from masktween.metrics.masks import score_mask
from masktween.threads import interleaved, side_by_side


class Score(NamedTuple):
    J: float  # percent
    F: float  # percent, on each object's crop
    masks: int
    missing: int  # of those; each scores 0


def score(
    predicted: AnyPath, truth: AnyPath, *, skip: AnyPath | None = None, davis: bool = False
) -> Score:
    """Means over the true masks, less the empty ones and those that `skip` holds.

    With `davis`, by that benchmark's rules: on whole frames, less each clip's first and last.

    >>> clip = getfixture("demo")
    >>> score(clip / "keys.txt", clip / "truth.txt")
    Score(J=40.0, F=40.0, masks=5, missing=3)
    """
    paths = (Path(path) for path in (predicted, truth, skip) if path is not None)
    answers, true, *skipped = side_by_side(load, paths)
    if not any(answers.named(clip, true) for clip in true.clips):
        raise InputError(f"{predicted}: has no clip of the same name as one in {truth}")
    sheets = [
        Sheet(clip, _as_in(answers, clip, true), _as_in(skipped[0], clip, true) if skipped else ())
        for clip in true.clips
    ]
    return scored(sheets, str(predicted), f"{truth}" + (f", beyond {skip}," if skip else ""), davis)


class Sheet(NamedTuple):
    true: Clip
    answers: dict[Key, Rle]
    skipped: Collection[Key] = ()

    def frames(self) -> list[int]:
        return sorted({*self.true.listing.names, *(mask.frame for mask in self.true.masks)})

    def ends(self) -> list[int]:
        frames = self.frames()
        return frames[:1] + frames[-1:]


def scored(sheets: Sequence[Sheet], predicted: str, truth: str, davis: bool = False) -> Score:
    asked = [
        (sheet.answers.get(mask.key), mask)
        for sheet in sheets
        for ends in [sheet.ends() if davis else ()]
        for mask in sheet.true.masks
        if mask.key not in sheet.skipped and mask.frame not in ends and mask.rle.area()
    ]
    if not asked:
        raise InputError(f"{truth} holds no mask to score")
    for answer, true in asked:
        if answer and answer.size != true.rle.size:
            raise InputError(
                f"{predicted}: id {true.track} in frame {true.frame} is "
                f"{answer.width}x{answer.height}, but {true.rle.width}x{true.rle.height} in {truth}"
            )
    if davis:
        scores = list(interleaved(map(_by_davis, sheets)))
    else:
        scores = [score_mask(answer, true.rle)[:2] for answer, true in asked]
    missing = sum(answer is None for answer, _ in asked)
    return Score(fmean(J for J, _ in scores), fmean(F for _, F in scores), len(asked), missing)


def _by_davis(sheet: Sheet) -> Iterator[tuple[float, float]]:
    answers = {key: rle for key, rle in sheet.answers.items() if rle.area()}
    true = {mask.key: mask.rle for mask in sheet.true.masks if mask.rle.area()}
    return object_scores(answers, true, sheet.frames()[1:-1], sheet.skipped)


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

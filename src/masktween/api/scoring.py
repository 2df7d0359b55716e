"""Score masks against the truth."""

from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from masktween.api.filling import AnyPath
from masktween.errors import InputError
from masktween.formats import read_labels
from masktween.metrics.masks import score_mask


class Score(NamedTuple):
    J: float  # percent
    F: float  # percent, on each object's crop
    masks: int
    missing: int  # of those; each scores 0


def score(predicted: AnyPath, truth: AnyPath, *, skip: AnyPath | None = None) -> Score:
    """Means over the true masks, less the empty ones and those that `skip` holds."""
    answers = {mask.key: mask.rle for mask in read_labels(Path(predicted)).masks}
    skipped = set() if skip is None else {mask.key for mask in read_labels(Path(skip)).masks}
    asked = [m for m in read_labels(Path(truth)).masks if m.key not in skipped and m.rle.area()]
    if not asked:
        raise InputError(f"{truth}: holds no mask to score" + (f" beyond {skip}" if skip else ""))
    scores = []
    for true in asked:
        answer = answers.get(true.key)
        if answer and answer.size != true.rle.size:
            raise InputError(
                f"{predicted}: id {true.track} in frame {true.frame} is "
                f"{answer.width}x{answer.height}, but {true.rle.width}x{true.rle.height} in {truth}"
            )
        scores.append(score_mask(answer, true.rle))
    missing = sum(true.key not in answers for true in asked)
    return Score(fmean(s.J for s in scores), fmean(s.F for s in scores), len(scores), missing)

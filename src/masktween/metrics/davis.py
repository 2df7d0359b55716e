"""J and F as DAVIS's benchmark has them: on the whole frame, and as means over objects."""

from collections.abc import Collection, Iterator, Mapping
from statistics import fmean

import numpy as np

from masktween.labels import Key, Rle, Window
from masktween.metrics.masks import contour_accuracy, tolerance


def object_scores(
    predicted: Mapping[Key, Rle], true: Mapping[Key, Rle], frames: list[int], skip: Collection[Key]
) -> Iterator[tuple[float, float]]:
    """Of each true object, from the first of `frames` on which either side shows it."""
    for track in dict.fromkeys(track for _, track in true):
        keys = [(frame, track) for frame in frames if (frame, track) not in skip]
        first = next((at for at, key in enumerate(keys) if key in true or key in predicted), None)
        if any(key in true for key in keys):
            scores = [_scored(predicted.get(key), true.get(key)) for key in keys[first:]]
            yield fmean(J for J, _ in scores), fmean(F for _, F in scores)


def _scored(predicted: Rle | None, true: Rle | None) -> tuple[float, float]:
    """Neither is empty. Where neither is there, they agree."""
    if not predicted or not true:
        return (0.0, 0.0) if predicted or true else (100.0, 100.0)
    guess, truth, frame = predicted.patch(), true.patch(), Window(0, 0, true.width, true.height)
    window = truth.window.joined(guess.window, margin=1).overlap(frame)
    assert window
    ours, theirs = guess.cut(window), truth.cut(window)
    overlap = np.count_nonzero(ours & theirs) / np.count_nonzero(ours | theirs)
    return 100 * float(overlap), 100 * contour_accuracy(ours, theirs, tolerance(frame))

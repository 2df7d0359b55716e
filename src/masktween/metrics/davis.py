"""J and F as DAVIS's benchmark has them: on the whole frame, and as means over objects."""

from collections.abc import Collection, Iterator, Mapping
from statistics import fmean

import numpy as np

from masktween.labels import Key, Patch, Rle, Window
from masktween.labels.rle import patches
from masktween.metrics.masks import contour_accuracy, tolerance


def object_scores(
    predicted: Mapping[Key, Rle], true: Mapping[Key, Rle], frames: list[int], skip: Collection[Key]
) -> Iterator[tuple[float, float]]:
    """Of each true object, from the first of `frames` on which either side shows it."""
    for track in dict.fromkeys(track for _, track in true):
        keys = [(frame, track) for frame in frames if (frame, track) not in skip]
        first = next((at for at, key in enumerate(keys) if key in true or key in predicted), None)
        if any(key in true for key in keys):
            scores = list(_scores(predicted, true, keys[first:]))
            yield fmean(J for J, _ in scores), fmean(F for _, F in scores)


def _scores(
    predicted: Mapping[Key, Rle], true: Mapping[Key, Rle], keys: list[Key]
) -> Iterator[tuple[float, float]]:
    """No mask is empty. Where neither side has one, they agree."""
    both = [key for key in keys if key in predicted and key in true]
    guesses, truths = (patches([side[key] for key in both]) for side in (predicted, true))
    for key in keys:
        if key in predicted and key in true:
            yield _scored(next(guesses), next(truths), Window(0, 0, *true[key].size[::-1]))
        else:
            yield (0.0, 0.0) if key in predicted or key in true else (100.0, 100.0)


def _scored(guess: Patch, truth: Patch, frame: Window) -> tuple[float, float]:
    window = truth.window.joined(guess.window, margin=1).overlap(frame)
    assert window
    ours, theirs = guess.cut(window), truth.cut(window)
    overlap = np.count_nonzero(ours & theirs) / np.count_nonzero(ours | theirs)
    return 100 * float(overlap), 100 * contour_accuracy(ours, theirs, tolerance(frame))

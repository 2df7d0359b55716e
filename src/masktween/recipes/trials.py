"""Hide labelled masks and have models fill them again, by the path that `fill` takes."""

import time
from collections.abc import Callable, Iterator
from functools import partial

import pandas as pd

from masktween.datasets.index import Index
from masktween.filling import fill_clip
from masktween.formats.frames import Frames
from masktween.labels.hiding import Task, hide, hide_by_track
from masktween.metrics.tables import COLUMNS, score_rows
from masktween.models.filler import Filler
from masktween.settings import Settings

_TIMED_MASKS, _TIMINGS = 32, 4


def tasks(index: Index, split: str, settings: Settings) -> Iterator[tuple[str, Task, Frames]]:
    for name, clip, frames in index.usable(split, settings.task.categories).clips():
        every = settings.evaluation.every
        task, by_track = hide(clip, every), hide_by_track(clip, every)
        if len(by_track.hidden) > 2 * len(task.hidden):  # each track has keyframes of its own
            task = by_track
        if task.hidden:
            yield name, task, frames


def score_fillers(
    fillers: dict[str, Filler], index: Index, split: str, settings: Settings
) -> pd.DataFrame:
    rows = [
        {"split": split, "model": model, "clip": clip, **row}
        for clip, task, frames in tasks(index, split, settings)
        for model, filler in fillers.items()
        for row in score_rows(task, fill_clip(filler, frames, task.keyframes, task.boxes).filled)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def time_fillers(fillers: dict[str, Filler], index: Index, settings: Settings) -> dict[str, float]:
    _, task, frames = max(tasks(index, "val", settings), key=lambda found: len(found[1].hidden))
    boxes = task._replace(hidden=task.hidden[:_TIMED_MASKS]).boxes
    given = frames, task.keyframes, boxes
    return quickest({name: partial(fill_clip, filler, *given) for name, filler in fillers.items()})


def quickest(works: dict[str, Callable[[], object]]) -> dict[str, float]:
    """Seconds. They take turns and each keeps its best, so a busy machine is fair."""
    timings: dict[str, list[float]] = {name: [] for name in works}
    for _ in range(_TIMINGS):
        for name, work in works.items():
            started = time.perf_counter()
            work()
            timings[name].append(time.perf_counter() - started)
    return {name: min(seconds) for name, seconds in timings.items()}

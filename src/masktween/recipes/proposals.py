"""Have models propose tracks on labelled runs, by the path that `propose` takes."""

from collections.abc import Mapping, Sequence
from functools import partial

import pandas as pd

from masktween.datasets.runs import Run
from masktween.formats.frames import Frames
from masktween.metrics.tracks import COLUMNS, track_rows
from masktween.models.proposer import Proposer
from masktween.proposing import propose_clip
from masktween.recipes.trials import quickest

_TIMED_FRAMES = 8


def score_proposers(
    models: Mapping[str, Proposer], runs: Sequence[Run], split: str
) -> pd.DataFrame:
    rows = [
        {"split": split, "model": name, "clip": clip, **row}
        for clip, true, frames in runs
        for name, model in models.items()
        for row in track_rows(propose_clip(model, frames), true)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def time_proposers(models: Mapping[str, Proposer], frames: Frames) -> dict[str, float]:
    few = frames.renumbered({number: number for number in frames.numbers[:_TIMED_FRAMES]})
    return quickest({name: partial(propose_clip, model, few) for name, model in models.items()})

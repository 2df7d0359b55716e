"""A proposer's evaluation page: track AP, and what it finds on a few runs."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from masktween.datasets.runs import Run
from masktween.labels import Clip, Window, by_frame
from masktween.metrics.track_tables import summaries
from masktween.metrics.tracks import MEASURES
from masktween.models.proposer import Proposer
from masktween.proposing import LEAST, propose_clip
from masktween.reports import render
from masktween.reports.evaluation import Picture, picture

_RUNS, _FRAMES, _WIDTH = 4, 12, 640
_COLOURS = (
    (70, 200, 255),
    (255, 70, 160),
    (255, 225, 40),
    (90, 230, 110),
    (255, 140, 40),
    (170, 120, 255),
)


def write_report(
    scores: pd.DataFrame, proposer: Proposer, runs: Sequence[Run], recipe: str, out: Path
) -> None:
    galleries = {run.name: list(_rows(proposer, run)) for run in runs[:: len(runs) // _RUNS + 1]}
    found = summaries(scores)
    render("proposals", out, recipe=recipe, summaries=found, measures=MEASURES, galleries=galleries)


def _rows(proposer: Proposer, run: Run) -> Iterator[list[Picture]]:
    numbers = run.frames.numbers[:_FRAMES]
    proposed = propose_clip(proposer, run.frames.renumbered({n: n for n in numbers}), LEAST)
    for frame in numbers[0], numbers[-1]:
        yield [_shown(run, clip, frame) for clip in (run.clip, proposed)]


def _shown(run: Run, clip: Clip, frame: int) -> Picture:
    image, tracks = np.dstack([run.frames.read(frame).mean(axis=2)] * 3), list(clip.tracks())
    height, width = image.shape[:2]
    for mask in by_frame(clip.masks).get(frame, ()):
        region = mask.rle.patch().cut(Window(0, 0, width, height))
        image[region] += 0.6 * (_COLOURS[tracks.index(mask.track) % len(_COLOURS)] - image[region])
    size = _WIDTH, max(round(height * _WIDTH / width), 1)
    small = cv2.resize(image.astype(np.uint8), size, interpolation=cv2.INTER_AREA)
    return picture(small, f"frame {frame}")

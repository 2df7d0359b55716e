"""The real clips that accuracy is measured on, and the rows of the results table."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from masktween.datasets.loading import read_clip
from masktween.filling import fill_clip
from masktween.formats.frames import Frames
from masktween.labels import Clip
from masktween.labels.hiding import Task, hide
from masktween.metrics.masks import score_mask

VAL, TEST = ("0002", "0010", "0014"), ("0006",)
ROW = ["footage", "every", "boxes"]
MASK = [*ROW, "clip", "track", "frame"]


class Row(NamedTuple):
    footage: str
    every: int
    boxes: bool


ROWS = [Row(*row) for row in product(("cars", "davis"), (2, 6), (True, False))]


class Video(NamedTuple):
    name: str
    folder: Path
    clip: Clip

    def task(self, every: int) -> Task:
        return hide(self.clip, every, by_number=True)


def kitti(data: Path, names=VAL, category="car") -> Iterator[Video]:
    for name in names:
        folder = data / "kitti_mots/training/image_02" / name
        frames = Frames.open(folder)
        masks = read_clip(data / f"kitti_mots/instances_txt/{name}.txt").masks
        shown = (mask for mask in masks if mask.category == category and mask.frame in frames)
        yield Video(name, folder, Clip(tuple(shown)))


def davis_val(data: Path) -> Iterator[Video]:
    for name in (data / "davis/ImageSets/2016/val.txt").read_text().split():
        masks = read_clip(data / "davis/Annotations/480p" / name).masks
        # As KITTI's cars, since the timed runs read and write KITTI MOTS text.
        clip = Clip(tuple(replace(mask, category="car") for mask in masks))
        yield Video(name, data / "davis/JPEGImages/480p" / name, clip)


def val_videos(data: Path) -> dict[str, list[Video]]:
    return {"cars": list(kitti(data)), "davis": list(davis_val(data))}


def scored(filler, row: Row, video: Video, task: Task) -> pd.DataFrame:
    """J, F and confidence for each hidden mask. A missing one scores 0."""
    boxes = task.boxes if row.boxes else None
    filled = fill_clip(filler, Frames.open(video.folder), task.keyframes, boxes).filled
    answers = {mask.key: mask for mask in filled}
    records = []
    for true in task.hidden:
        answer = answers.get(true.key)
        j, f, *_ = score_mask(answer and answer.rle, true.rle)
        sure = answer.confidence if answer else None
        records.append((*row, video.name, true.track, true.frame, j, f, sure))
    return pd.DataFrame(records, columns=[*MASK, "J", "F", "confidence"])

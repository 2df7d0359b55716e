"""Training clips: a few frames in a row, and the tracks that show on them."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from masktween.datasets.index import Index
from masktween.datasets.runs import runs
from masktween.datasets.splits import held_out
from masktween.formats.frames import Frames
from masktween.labels import Mask, Window, by_frame
from masktween.models.vistr.matching import Tracks
from masktween.models.vistr.settings import VistrShape
from masktween.models.vistr.trunk import input_size, resized
from masktween.training.stepped import Samples

_MAX_HOLDOUT_FRAMES = 96


class _Stretch(NamedTuple):
    frames: Frames
    masks: list[list[Mask]]  # of each of its frames


class Clips(Dataset[tuple[Tensor, Tracks]]):
    """Numbered as the stretches, and then again, mirrored."""

    def __init__(self, stretches: list[_Stretch], shape: VistrShape, shuffles: bool) -> None:
        self._stretches, self._shape, self._shuffles = stretches, shape, shuffles

    def __getitem__(self, number: int) -> tuple[Tensor, Tracks]:
        is_mirrored, at = divmod(number, len(self._stretches))
        frames, shown = self._stretches[at]
        if self._shuffles:
            shown = [shown[n] for n in np.random.default_rng(number).permutation(len(shown))]
        size = input_size(shown[0][0].rle.size, self._shape.network)
        images = np.stack([resized(frames.read(masks[0].frame), size) for masks in shown])
        frames.forget()
        classes = {mask.track: mask.category for masks in shown for mask in masks}
        boxes = np.zeros((len(classes), len(shown), 4), np.float32)
        pixels = np.zeros((len(classes), len(shown), *size), np.uint8)
        for time, masks in enumerate(shown):
            for mask in masks:
                row, (height, width) = list(classes).index(mask.track), mask.rle.size
                x, y, w, h = mask.rle.box()
                boxes[row, time] = (x + w / 2) / width, (y + h / 2) / height, w / width, h / height
                whole = mask.rle.patch().cut(Window(0, 0, width, height))
                pixels[row, time] = resized(whole * np.uint8(255), size)
        if is_mirrored:
            images, pixels = images[:, :, ::-1].copy(), pixels[..., ::-1].copy()
            boxes[..., 0] = 1 - boxes[..., 0]
        rows = [self._shape.classes.index(category) for category in classes.values()]
        parts = np.array(rows), boxes[..., 2] > 0, boxes, pixels
        return torch.from_numpy(images), Tracks(*map(torch.from_numpy, parts))


def clip_samples(index: Index, shape: VistrShape, mirror: bool, shuffles: bool) -> Samples:
    """One starts on each frame. A run that is shorter than a clip is one clip."""
    late, length = held_out(index.table), shape.design.frames
    train = _stretches(index.only(index.table[~late]), length, 1)
    holdout = _stretches(index.only(index.table[late]), length, length)
    holdout = holdout[:: 1 + len(holdout) * length // max(_MAX_HOLDOUT_FRAMES, 8 * length)]
    both = len(train) + len(holdout)
    numbers = [side * both + at for side in range(1 + mirror) for at in range(len(train))]
    dataset = Clips(train + holdout, shape, shuffles)
    return Samples(dataset, numbers, list(range(len(train), both)), list)


def _stretches(index: Index, length: int, step: int) -> list[_Stretch]:
    """Lone frames teach nothing of time, so they serve only where there is nothing else."""
    found = []
    for _, clip, frames in list(runs(index, min(length, 2))) or runs(index):
        shown = list(by_frame(clip.masks).values())
        starts = range(0, max(len(shown) - length, 0) + 1, step)
        found += [_Stretch(frames, shown[start : start + length]) for start in starts]
    return found

"""Filling and scoring on NumPy arrays. An id map is (height, width), with 0 for background."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from masktween.api.models import Model, filler_of
from masktween.api.scoring import Score, Sheet, scored
from masktween.errors import InputError
from masktween.filling import fill_clip
from masktween.formats.frames import Frames, Shown
from masktween.formats.id_image import masks_by_value, painted
from masktween.labels import MAX_PIXELS, Box, Clip, Mask, Pixels, by_frame


class FilledFrame(NamedTuple):
    ids: Pixels  # int32; drawn and filled objects together
    confidence: dict[int, float]  # by id, of the filled ones


def fill_arrays(
    frames: Sequence[Pixels] | Pixels,
    keyframes: Mapping[int, Pixels],
    *,
    boxes: Mapping[tuple[int, int], Sequence[float]] | None = None,
    unboxed: bool = False,
    extend: int = 0,
    model: Model = "default",
) -> Iterator[FilledFrame]:
    """One result for each frame, whose id map is made only when it is asked for.

    `frames` are RGB or grey bytes, and `keyframes` id maps by frame.
    `boxes` are x, y, w and h, by frame and id.

    >>> frames, ids = np.zeros((3, 40, 60, 3), np.uint8), np.zeros((40, 60), int)
    >>> ids[10:20, 10:30] = 7
    >>> _, middle, _ = fill_arrays(frames, {0: ids, 2: np.roll(ids, 8)}, model="interpolate")
    >>> bool((middle.ids == np.roll(ids, 4)).all()), middle.confidence
    (True, {7: 1.0})
    """
    if not len(frames):
        raise InputError("there are no frames")
    shape = np.shape(frames[0])
    size = _colours(frames, 0, shape).shape[:2]
    footage = Frames(
        {n: Shown(partial(_colours, frames, n, shape), size) for n in range(len(frames))}
    )
    drawn = None
    if boxes is not None:
        if any(
            len(box) != len(Box._fields) or not np.isfinite(box).all() for box in boxes.values()
        ):
            raise InputError("a box is four numbers: x, y, w and h")
        drawn = {(int(f), str(track)): Box(*map(float, box)) for (f, track), box in boxes.items()}
    done = fill_clip(
        filler_of(model), footage, Clip(_masks(keyframes)), drawn, extend, unboxed=unboxed
    )
    masks = by_frame(done.clip.masks)
    for own in masks.values():
        own.sort(key=lambda mask: mask.is_manual)  # what was drawn is painted last
    return (
        FilledFrame(
            painted(((mask.rle, int(mask.track)) for mask in own), size, np.int32),
            {int(mask.track): mask.confidence for mask in own if not mask.is_manual},
        )
        for own in (masks.get(frame, []) for frame in footage.numbers)
    )


def score_arrays(predicted: Mapping[int, Pixels], truth: Mapping[int, Pixels]) -> Score:
    """Of id maps by frame.

    >>> score_arrays({0: np.array([[1, 1, 0, 0]])}, {0: np.array([[1, 1, 1, 1]])}).J
    50.0
    """
    answers = {mask.key: mask.rle for mask in _masks(predicted)}
    return scored([Sheet(Clip(_masks(truth)), answers)], "the answer", "the truth")


def _colours(frames: Sequence[Pixels] | Pixels, number: int, first: tuple[int, ...]) -> Pixels:
    frame = np.asarray(frames[number])
    is_picture = frame.dtype == np.uint8 and frame.ndim > 1 and frame.shape[2:] in ((), (3,))
    if not is_picture or frame.shape != first or not 0 < first[0] * first[1] <= MAX_PIXELS:
        raise InputError(
            f"frame {number} is {frame.dtype} {frame.shape}; frames are uint8, "
            "(height, width, 3) or (height, width), and all of one size"
        )
    return np.dstack([frame] * 3) if frame.ndim == 2 else np.ascontiguousarray(frame)


def _masks(maps: Mapping[int, Pixels]) -> tuple[Mask, ...]:
    masks = []
    for frame, given in maps.items():
        ids = np.asarray(given)
        is_map = ids.ndim == 2 and ids.dtype.kind in "biu" and 0 < ids.size <= MAX_PIXELS
        if not is_map or ids.min() < 0 or ids.max() >= 2**31:
            raise InputError(
                f"the ids of frame {frame} must be (height, width) whole numbers from 0"
            )
        found = masks_by_value(ids.astype(np.int32))
        masks += [Mask(int(frame), str(value), "object", rle) for value, rle in found]
    return tuple(masks)

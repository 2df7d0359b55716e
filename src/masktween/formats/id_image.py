"""Images whose values are ids, and folders of them."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from masktween.errors import InputError
from masktween.formats.document import Document
from masktween.formats.images import opened
from masktween.formats.naming import file_stem, namer
from masktween.labels import Clip, Listing, Mask, Pixels, Rle, Size, by_frame


def instances(path: Path, modes: tuple[str, ...] = ("I",)) -> Iterator[tuple[int, Rle]]:
    with opened(path) as image:
        if not image.mode.startswith(modes):
            raise InputError(f"{path}: expected a 16-bit grey PNG of class x 1000 + instance")
        ids = np.asarray(image)
    return masks_by_value(ids)


def masks_by_value(ids: Pixels) -> Iterator[tuple[int, Rle]]:
    """Each value above zero, with its mask, in a time that does not grow with their number."""
    columns = np.flatnonzero(ids.max(axis=0) > 0)
    if not columns.size:
        return
    line = cv2.transpose(ids[:, columns[0] : columns[-1] + 1]).ravel()
    starts = np.concatenate(([0], np.flatnonzero(line[1:] != line[:-1]) + 1, [line.size]))
    order = line[starts[:-1]].argsort(kind="stable")
    values, firsts = np.unique(line[starts[order]], return_index=True)
    for value, runs in zip(values.tolist(), np.split(order, firsts[1:]), strict=True):
        if value > 0:
            edges = np.column_stack((starts[runs], starts[runs + 1])).ravel()
            yield value, Rle.from_edges(columns[0] * len(ids) + edges, *ids.shape)


def painted(masks: Iterable[tuple[Rle, int]], size: Size, kind: Any) -> Pixels:
    ids = np.zeros(size, kind)
    for rle, value in masks:
        patch = rle.patch()
        np.copyto(ids[patch.window.slices(0, 0)], ids.dtype.type(value), where=patch.pixels)
    return ids


def listing_of(files: Mapping[int, Path], size: Size | None) -> Listing:
    names = {frame: f"{path.stem}.jpg" for frame, path in files.items()}
    folder = min(files.values()).resolve().parent
    return Listing(names, size, homes=(f"{folder.parent.name}/{folder.name}",))  # as 480p/bear


def write_folder(
    document: Document,
    files: Mapping[int, Path],
    folder: Path,
    picture: Callable[[Sequence[Mask], Size], Image.Image],
    default: str,
    with_blanks: bool = True,
) -> None:
    """A PNG a frame. One of `files` whose masks have not changed is copied as it is."""
    (clip,) = document.clips
    folder.mkdir(parents=True)
    before = Counter(m.frame for old in document.as_read for m in old.masks + old.ignored)
    masks, name = by_frame(clip.masks + clip.ignored), namer(clip.listing.names, default)
    blanks = {*files, *clip.listing.names} if with_blanks else {*files}
    for frame in sorted(masks.keys() | (set() if document.is_addition else blanks)):
        own, old = masks.get(frame, []), files.get(frame)
        path = folder / f"{old.stem if old else file_stem(name(frame), frame)}.png"
        is_same = len(own) == before[frame] and all(mask.records for mask in own)
        if old and is_same and old.suffix.lower() == ".png":
            shutil.copyfile(old, path)
        elif size := _size(own, clip):
            picture(own, size).save(path)


def _size(masks: Sequence[Mask], clip: Clip) -> Size | None:
    sizes = {mask.rle.size for mask in masks}
    if len(sizes) > 1:
        raise InputError(f"the masks of frame {masks[0].frame} differ in size")
    return sizes.pop() if sizes else clip.listing.size

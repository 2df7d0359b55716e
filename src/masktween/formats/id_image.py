"""16-bit PNGs whose values are class x 1000 + instance, as in KITTI MOTS and Cityscapes."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import ndimage

from masktween.errors import InputError
from masktween.formats.images import opened
from masktween.labels import Patch, Pixels, Rle


def instances(path: Path) -> Iterator[tuple[int, Rle]]:
    with opened(path) as image:
        if not image.mode.startswith("I"):
            raise InputError(f"{path}: expected a 16-bit grey PNG of class x 1000 + instance")
        ids = np.asarray(image)
    return masks_by_value(ids)


def masks_by_value(ids: Pixels) -> Iterator[tuple[int, Rle]]:
    """Each value above zero, with its mask."""
    for value, found in enumerate(ndimage.find_objects(ids), 1):
        if found:
            rows, columns = found
            patch = Patch(columns.start, rows.start, ids[found] == value)
            yield value, Rle.from_patch(patch, *ids.shape)

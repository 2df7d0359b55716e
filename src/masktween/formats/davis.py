"""DAVIS's annotations: a folder with one 8-bit PNG a frame. Its objects have no class."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from masktween.errors import InputError
from masktween.formats.frames import numbered
from masktween.formats.id_image import masks_by_value
from masktween.formats.images import opened
from masktween.formats.records import IGNORE, Record
from masktween.labels import Mask, Pixels

_CLASS, _VOID = "object", 255


def read(folder: Path) -> Iterator[Record]:
    for frame, path in numbered(folder, (".png",)).items():
        for value, rle in masks_by_value(_ids(path)):
            category = IGNORE if value == _VOID else _CLASS
            yield Record(str(path), Mask(frame, str(value), category, rle))


def _ids(path: Path) -> Pixels:
    """2017's palette index is the object. 2016 has one object, white on black."""
    with opened(path) as image:
        if image.mode == "P":
            return np.asarray(image)
        if image.mode in ("1", "L", "LA"):
            grey = np.asarray(image.convert("L"))
            if not 0 < grey.max() < 128:  # else they are ids, and would all be lost as black
                return (grey > 127).astype(np.uint8)
            return grey
    raise InputError(f"{path}: expected a palette PNG, or a grey one with the object in white")

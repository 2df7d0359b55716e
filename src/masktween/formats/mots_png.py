"""KITTI MOTS PNGs: a folder with one id image a frame."""

from collections.abc import Iterator
from pathlib import Path

from masktween.formats.frames import numbered
from masktween.formats.id_image import instances
from masktween.formats.mots_text import class_name
from masktween.formats.records import Record
from masktween.labels import Mask


def read(folder: Path) -> Iterator[Record]:
    for frame, path in numbered(folder, (".png",)).items():
        for value, rle in instances(path):
            yield Record(str(path), Mask(frame, str(value), class_name(value // 1000), rle))

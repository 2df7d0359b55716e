"""KITTI MOTS text: `frame id class height width rle`, one mask a line."""

import re
from collections.abc import Iterator
from pathlib import Path

from masktween.errors import InputError
from masktween.formats.records import IGNORE, Record
from masktween.formats.text import read_text
from masktween.labels import Clip, Mask, Rle
from masktween.storage import whole

_NAMES = {1: "car", 2: "pedestrian", 10: IGNORE}
_NUMBERS = {name: str(number) for number, name in _NAMES.items()}
_LINE = re.compile(r"([0-9]{1,18})\s+" * 5 + r"(\S+)")


def class_name(number: int) -> str:
    return _NAMES.get(number, str(number))


def read(path: Path) -> Iterator[Record]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        place = f"{path}:{number}"
        fields = _LINE.fullmatch(line.strip())
        if not fields:
            raise InputError(f"{place}: expected KITTI MOTS's 'frame id class height width rle'")
        frame, track, category, height, width = map(int, fields.groups()[:5])
        rle = Rle(height, width, fields[6])
        yield Record(place, Mask(frame, str(track), class_name(category), rle))


def write(path: Path, clip: Clip) -> None:
    masks = sorted(clip.masks + clip.ignored, key=lambda mask: (mask.frame, int(mask.track)))
    with whole(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        for mask in masks:
            category = _NUMBERS.get(mask.category, mask.category)
            print(mask.frame, mask.track, category, *mask.rle.size, mask.rle.counts, file=file)

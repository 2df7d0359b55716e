"""KITTI MOTS text: `frame id class height width rle`, one mask a line."""

import re
from pathlib import Path

from masktween.errors import InputError
from masktween.formats.document import Document, clip_of
from masktween.formats.text import read_text
from masktween.labels import IGNORE, Clip, Mask, Rle

NAME = "mots"
CLASSES = {1: "car", 2: "pedestrian", 10: IGNORE}
IGNORE_ID = 10_000
LINE = re.compile(r"\s*" + r"([0-9]{1,18})\s+" * 5 + r"(\S+)\s*")
_NUMBERS = {name: str(number) for number, name in CLASSES.items()}


def class_name(number: int) -> str:
    return CLASSES.get(number) or str(number)


def read(path: Path) -> Document:
    masks, name = [], str(path)
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if fields := LINE.fullmatch(line):
            frame, track, category, height, width = map(int, fields.groups()[:5])
            rle, place = Rle(height, width, fields[6]), f"{name}:{number}"
            masks.append(Mask(frame, str(track), class_name(category), rle, place=place))
        elif line.strip():
            raise InputError(
                f"{path}:{number}: expected KITTI MOTS's 'frame id class height width rle'"
            )
    return Document(NAME, (clip_of(masks, name=path.stem),), native=path)


def text_of(clip: Clip) -> str:
    return "".join(
        f"{mask.frame} {mask.track} {_NUMBERS.get(mask.category, mask.category)} "
        f"{mask.rle.height} {mask.rle.width} {mask.rle.counts}\n"
        for mask in sorted(clip.masks + clip.ignored, key=lambda m: (m.frame, int(m.track)))
    )


def write(document: Document, path: Path) -> None:
    (clip,) = document.clips
    path.write_bytes(text_of(clip).encode())

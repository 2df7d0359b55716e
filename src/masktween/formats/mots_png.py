"""KITTI MOTS PNGs: a 16-bit image a frame, whose values are class x 1000 + instance.

Datumaro's and CVAT's dialect keeps them in `instances/`, and names the classes in `labels.txt`.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from masktween.errors import InputError
from masktween.formats.document import Document, clip_of
from masktween.formats.frames import numbered
from masktween.formats.id_image import instances, listing_of, painted, write_folder
from masktween.formats.mots_text import IGNORE_ID, class_name
from masktween.formats.text import read_text
from masktween.labels import IGNORE, Mask, Size

NAME, DATUMARO = "mots-png", "mots-datumaro"
INSTANCES, LABELS = "instances", "labels.txt"
_IGNORED = "ignored"


class _Folder(NamedTuple):
    files: dict[int, Path]
    classes: dict[int, str] | None


def read(folder: Path) -> Document:
    files, classes = numbered(folder, (".png",)), _classes(folder / LABELS)
    masks = []
    for frame, path in files.items():
        for value, rle in instances(path):
            category = class_name(value // 1000) if classes is None else classes.get(value // 1000)
            if value == IGNORE_ID and category in (None, _IGNORED):
                category = IGNORE
            if not category:
                raise InputError(f"{path}: {LABELS} has no class {value // 1000} for id {value}")
            masks.append(Mask(frame, str(value), category, rle, place=str(path), records=[path]))
    name = (folder.resolve().parent if folder.name == INSTANCES else folder.resolve()).name
    clip = clip_of(
        masks, name=name, listing=listing_of(files, masks[0].rle.size if masks else None)
    )
    return Document(NAME if classes is None else DATUMARO, (clip,), _Folder(files, classes))


def _classes(path: Path) -> dict[int, str] | None:
    if not path.is_file():
        return None
    return dict(enumerate(filter(None, map(str.strip, read_text(path).split("\n"))), 1))


def write(document: Document, folder: Path) -> None:
    (clip,) = document.clips
    files, classes = document.native or _Folder({}, None)
    is_dialect = document.format == DATUMARO
    folder = folder / INSTANCES if is_dialect else folder
    write_folder(document, files, folder, _picture, "{:06}", with_blanks=not is_dialect)
    if is_dialect:
        if classes is None:
            classes = {int(mask.track) // 1000: mask.category for mask in clip.masks}
            classes |= {IGNORE_ID // 1000: _IGNORED} if clip.ignored else {}
        lines = (classes.get(n, str(n)) for n in range(1, max(classes, default=0) + 1))
        (folder / LABELS).write_bytes("\n".join(lines).encode())


def _picture(masks: Sequence[Mask], size: Size) -> Image.Image:
    return Image.fromarray(painted(((m.rle, int(m.track)) for m in masks), size, np.uint16))

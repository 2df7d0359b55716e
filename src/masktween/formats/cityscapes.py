"""Cityscapes' finely labelled training stills."""

from collections.abc import Iterator
from pathlib import Path

from masktween.errors import InputError
from masktween.formats.id_image import instances
from masktween.labels import Mask
from masktween.storage import files_under

_LABELS, _IMAGES = "_gtFine_instanceIds.png", "_leftImg8bit.png"
_NAMES = {
    24: "pedestrian",
    25: "rider",
    26: "car",
    27: "truck",
    28: "bus",
    29: "caravan",
    30: "trailer",
    31: "train",
    32: "motorcycle",
    33: "bicycle",
}


def stills(root: Path) -> dict[Path, Path]:
    """The image that each label file belongs to."""
    labels = root / "gtFine" / "train"
    found = {
        path: root
        / "leftImg8bit"
        / "train"
        / path.parent.name
        / path.name.replace(_LABELS, _IMAGES)
        for path in (files_under(labels) if labels.is_dir() else ())
        if path.name.endswith(_LABELS)
    }
    if not any(image.is_file() for image in found.values()):
        raise InputError(
            f"{root}: not Cityscapes; expected gtFine/train/CITY/*{_LABELS} "
            f"beside leftImg8bit/train/CITY/*{_IMAGES}"
        )
    return found


def read(path: Path) -> Iterator[Mask]:
    for value, rle in instances(path, ("I", "L")):  # eight bits, where a still has only groups
        if value // 1000 in _NAMES:  # a plain 26 is a group of cars, not an instance
            yield Mask(0, str(value), _NAMES[value // 1000], rle, place=str(path))

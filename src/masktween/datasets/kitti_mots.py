"""KITTI MOTS's layout: `instances_txt/` or `instances/`, beside `training/image_02/`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from masktween.datasets.index import VIDEO, index_rows
from masktween.errors import InputError
from masktween.formats import read_records
from masktween.formats.frames import numbered
from masktween.storage import listing

_VAL, _TEST = (2, 10, 14, 16), (6, 8, 13, 18)
# The thesis names no sequences, but only this choice gives its counts of crops.
THESIS_SPLITS = {
    f"{number:04}": "val" if number in _VAL else "test" if number in _TEST else "train"
    for number in range(21)
}


def sequences(root: Path) -> dict[str, Path]:
    """Each sequence's labels. Where it has both kinds they are the same, and text reads faster."""
    found: dict[str, Path] = {}
    if (root / "instances").is_dir():
        found |= {path.name: path for path in listing(root / "instances") if path.is_dir()}
    if (root / "instances_txt").is_dir():
        texts = listing(root / "instances_txt")
        found |= {path.stem: path for path in texts if path.suffix.lower() == ".txt"}
    if not found or not (root / "training" / "image_02").is_dir():
        raise InputError(
            f"{root}: not KITTI MOTS; expected training/image_02/SEQUENCE/ "
            "beside instances_txt/SEQUENCE.txt or instances/SEQUENCE/"
        )
    return dict(sorted(found.items()))


def rows(root: Path) -> Iterator[dict[str, Any]]:
    for name, labels in sequences(root).items():
        folder = root / "training" / "image_02" / name
        images = numbered(folder) if folder.is_dir() and listing(folder) else {}
        yield from index_rows(root, VIDEO, name, read_records(labels), images)

"""KITTI MOTS's layout: `instances_txt/` or `instances/`, beside `training/image_02/`."""

from pathlib import Path

from masktween.datasets.layout import Layout
from masktween.formats import read_records
from masktween.storage import listing

EXPECTED = "KITTI MOTS: training/image_02/SEQUENCE/ beside instances_txt/ or instances/"
_VAL, _TEST = (2, 10, 14, 16), (6, 8, 13, 18)
# The thesis names no sequences, but only this choice gives its counts of crops.
_THESIS_SPLITS = {
    f"{number:04}": "val" if number in _VAL else "test" if number in _TEST else "train"
    for number in range(21)
}


def find(root: Path) -> Layout | None:
    """Where a sequence has both kinds of labels they are the same, and text reads faster."""
    found: dict[str, Path] = {}
    if (root / "instances").is_dir():
        found |= {path.name: path for path in listing(root / "instances") if path.is_dir()}
    if (root / "instances_txt").is_dir():
        texts = listing(root / "instances_txt")
        found |= {path.stem: path for path in texts if path.suffix.lower() == ".txt"}
    frames = root / "training" / "image_02"
    if not found or not frames.is_dir():
        return None
    return Layout(found, read_records, frames, root / "ImageSets", _THESIS_SPLITS)

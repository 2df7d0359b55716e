"""Label files and frames, one module a format."""

from pathlib import Path

from masktween.errors import InputError
from masktween.formats import mots_png, mots_text
from masktween.formats.records import Record, checked_clip
from masktween.labels import Clip


def read_records(path: Path) -> list[Record]:
    """The masks as they stand in the file or folder, whether or not they are sound."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    return list(mots_png.read(path) if path.is_dir() else mots_text.read(path))


def read_labels(path: Path) -> Clip:
    return checked_clip(read_records(path))


def check_writable(path: Path) -> None:
    if path.suffix.lower() != ".txt" or path.is_dir():
        raise InputError(f"{path}: the output is KITTI MOTS text, so name a file that ends in .txt")


def write_labels(path: Path, clip: Clip) -> None:
    check_writable(path)
    mots_text.write(path, clip)

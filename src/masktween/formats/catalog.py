"""The label formats: what each can hold, and how to tell one from another."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from masktween.errors import InputError
from masktween.formats import coco, cvat, davis, labelme, mots_png, mots_text, youtube_vis
from masktween.formats.document import Document, Sizer
from masktween.formats.frames import images_in
from masktween.formats.images import opened
from masktween.formats.json_text import read_json
from masktween.storage import listing


class Format(NamedTuple):
    write: Callable[[Document, Path], None]
    suffixes: tuple[str, ...]  # none for a folder
    ids: Literal[
        "mots", "bytes", "numbers", "serial", "text"
    ]  # serial: numbers, each once in a file
    is_flat: bool = False  # a pixel has one object, and there are no boxes
    holds_many: bool = False  # clips
    holds_empty: bool = False  # masks


FORMATS = {
    mots_text.NAME: Format(mots_text.write, (".txt",), "mots", is_flat=True, holds_empty=True),
    mots_png.NAME: Format(mots_png.write, (), "mots", is_flat=True),
    mots_png.DATUMARO: Format(mots_png.write, (), "mots", is_flat=True),
    davis.NAME: Format(davis.write, (), "bytes", is_flat=True),
    coco.NAME: Format(coco.write, (".json",), "numbers", holds_many=True, holds_empty=True),
    youtube_vis.NAME: Format(
        youtube_vis.write, (".json",), "serial", holds_many=True, holds_empty=True
    ),
    cvat.IMAGES: Format(cvat.write, (".xml", ".zip"), "text", holds_many=True),
    cvat.VIDEO: Format(cvat.write, (".xml", ".zip"), "text", holds_many=True),
    labelme.NAME: Format(labelme.write, (), "numbers"),
}


def read_document(path: Path, size_of: Sizer = lambda _: None) -> Document:
    """As it stands: its masks may be broken, repeated or without a track."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    document = _read_folder(path) if path.is_dir() else _read_file(path, size_of)
    return replace(document, path=path, as_read=document.clips)


def is_labelme(folder: Path) -> bool:
    files = [path for path in listing(folder) if path.suffix.lower() == ".json"]
    return any(sign in head(path) for path in files[:3] for sign in (b'"shapes"', b'"imageData"'))


def head(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(1 << 16).removeprefix(b"\xef\xbb\xbf").lstrip()


def _read_folder(folder: Path) -> Document:
    if is_labelme(folder):
        return labelme.read(folder)
    images = images_in(folder)
    if first := next((path for path in images if path.suffix.lower() == ".png"), None):
        with opened(first) as image:
            if image.mode.startswith("I"):
                return mots_png.read(folder)
    return davis.read(folder)


def _read_file(path: Path, size_of: Sizer) -> Document:
    start, suffix = head(path), path.suffix.lower()
    if start.startswith((b"<", b"PK")) or suffix in (".xml", ".zip"):
        return cvat.read(path, size_of)
    if start.startswith((b"\x89PNG", b"\xff\xd8")):
        raise InputError(f"{path}: masks as images come in a folder, one a frame; give that folder")
    if not start.startswith((b"{", b"[")) and suffix != ".json":
        return mots_text.read(path)
    content = read_json(path)
    keys = content.keys() if isinstance(content, dict) else set()
    if "shapes" in keys:
        return labelme.read(path)
    if {"images", "annotations"} <= keys:
        return coco.read(path, content)
    if {"videos", "annotations"} <= keys:
        return youtube_vis.read(path, content)
    raise InputError(
        f"{path}: not COCO (images and annotations), YouTube-VIS (videos and annotations) or "
        "LabelMe (shapes); a model's list of results is none of these"
    )

"""DAVIS's and YouTube-VOS's annotations: an 8-bit image a frame, whose objects have no class.

An object is a palette index, a grey value or a colour. The output is in the same kind.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from masktween.formats import soft_edges
from masktween.formats.document import Document, at, clip_of
from masktween.formats.frames import numbered
from masktween.formats.id_image import listing_of, masks_by_value, painted, write_folder
from masktween.formats.images import SUFFIXES, opened
from masktween.labels import IGNORE, Mask, Pixels, Rle, Size
from masktween.storage import listing

NAME = "davis"
CLASS, VOID = "object", 255
_IDS_BELOW = 32  # grey values that are all so dark are ids, not shades
_GREYS = np.arange(256, dtype=np.uint8).repeat(3).tobytes()
_WHITE = 0xFFFFFF
# PASCAL VOC's, which DAVIS uses: an index's bits are dealt out to the channels, from the top.
PALETTE = bytes(
    sum((index >> (3 * bit + channel) & 1) << (7 - bit) for bit in range(3))
    for index in range(256)
    for channel in range(3)
)


class _Found(NamedTuple):
    frame: int
    mode: str  # P, L or RGB
    value: int
    is_soft: bool
    rle: Rle


class _Folder(NamedTuple):
    files: dict[int, Path]
    mode: str
    palette: bytes
    values: dict[str, int]  # by track


def read(folder: Path) -> Document:
    has_pngs = any(path.suffix.lower() == ".png" for path in listing(folder))
    files = numbered(folder, (".png",) if has_pngs else SUFFIXES)
    found, palette, size = [], b"", None
    for frame, path in files.items():
        with opened(path) as image, at(path):
            colours = bytes(image.getpalette() or b"") if image.mode == "P" else b""
            mode, values, is_soft = _values(image, colours)
        palette, size = palette or colours * (mode == "P"), (values.shape[0], values.shape[1])
        found += [_Found(frame, mode, v, is_soft, rle) for v, rle in masks_by_value(values)]
    native = _Folder(files, _mode(found), palette + PALETTE[len(palette) :], {})
    masks = [
        Mask(one.frame, track, category, one.rle, place=str(path), records=[path])
        for one, track, category in _named(found, native)
        for path in [files[one.frame]]
    ]
    clip = clip_of(masks, name=folder.resolve().name, listing=listing_of(files, size))
    return Document(NAME, (clip,), native)


def _values(image: Image.Image, palette: bytes) -> tuple[str, Pixels, bool]:
    if palette and palette != _GREYS:
        return "P", np.asarray(image), False
    if image.mode.startswith(("I", "F")):
        raise ValueError("it has more than 8 bits a value, unlike the folder's first image")
    is_grey = image.mode in ("1", "L", "LA", "P")
    picture = np.asarray(image.convert("L" if is_grey else "RGB"))
    if image.has_transparency_data:
        alpha = np.asarray(image.convert("RGBA").getchannel("A"))
        if alpha.min() < 255:  # over black; but black over nothing is drawn in alpha alone
            shown = cv2.multiply(picture, cv2.merge([alpha] * (1 if is_grey else 3)), scale=1 / 255)
            picture = shown if shown.any() else alpha
    if picture.ndim == 3 and (picture[..., 1:] == picture[..., :1]).all():
        picture = np.ascontiguousarray(picture[..., 0])
    values = picture if picture.ndim == 2 else soft_edges.packed(picture)
    is_soft = picture.max() >= _IDS_BELOW and soft_edges.is_soft(picture, values)
    if is_soft:
        picture = soft_edges.hardened(picture)
        values = picture if picture.ndim == 2 else soft_edges.packed(picture)
    return "L" if picture.ndim == 2 else "RGB", values, bool(is_soft)


def _mode(found: Sequence[_Found]) -> str:
    modes = {one.mode for one in found}
    return next((mode for mode in ("P", "RGB", "L") if mode in modes), "P")


def _named(found: Sequence[_Found], folder: _Folder) -> Iterator[tuple[_Found, str, str]]:
    """Each object's id and class. Notes in `folder` the value in which each id is painted."""
    colours = soft_edges.packed(np.frombuffer(folder.palette, np.uint8).reshape(-1, 3)).tolist()
    indices = {colour: index for index, colour in reversed(list(enumerate(colours)))}
    greys = {one.value for one in found if one.mode == "L" and not one.is_soft} - {VOID}
    has_void = folder.mode == "P" or 1 in greys
    known = [one.value * (0x10101 if one.mode == "L" else 1) for one in found if not one.is_soft]
    known = list(dict.fromkeys([*known, _WHITE, *colours[1:16] * (folder.mode != "L")]))
    for one in found:
        value = one.value
        if one.mode != "P":
            colour = value * (0x10101 if one.mode == "L" else 1)
            colour = _likest(colour, known) if one.is_soft else colour
            is_grey = folder.mode == "L" or (one.mode == "L" and colour not in indices)
            value = colour & 0xFF if is_grey else indices.get(colour, -1)
        if value == VOID and has_void:
            track, category = str(VOID), IGNORE
        else:
            track = "1" if value == VOID and folder.mode == "L" else str(value)
            is_foreign = value < 0 or (value == VOID and folder.mode == "RGB" and one.mode == "L")
            track = f"#{colour.to_bytes(3, 'little').hex()}" if is_foreign else track
            category = CLASS
        folder.values[track] = colour if folder.mode == "RGB" else value
        yield one, track, category


def _likest(colour: int, known: list[int]) -> int:
    """The same object's colour differs a little from one soft picture to the next."""
    channels = np.array([*known, colour], "<i4").view(np.uint8).reshape(-1, 4).astype(int)
    differences = abs(channels[:-1] - channels[-1]).max(axis=1)
    if differences.min() < soft_edges.SAME:
        return known[int(differences.argmin())]
    known.append(colour)
    return colour


def write(document: Document, path: Path) -> None:
    files, mode, palette, values = document.native or _Folder({}, "P", PALETTE, {})
    if mode == "P" and any(value < 0 for value in values.values()):
        mode, values = "RGB", {track: _colour(track, palette) for track in values}

    def picture(masks: Sequence[Mask], size: Size) -> Image.Image:
        paints = ((mask.rle, values.get(mask.track) or int(mask.track)) for mask in masks)
        ids = painted(paints, size, "<i4" if mode == "RGB" else np.uint8)
        if mode == "RGB":
            return Image.fromarray(ids[..., None].view(np.uint8)[..., :3])
        image = Image.fromarray(ids)
        if mode == "P":
            image.putpalette(palette)
        return image

    write_folder(document, files, path, picture, "{:05}")


def _colour(track: str, palette: bytes) -> int:
    own = bytes.fromhex(track[1:]) if track[0] == "#" else palette[3 * int(track) :][:3]
    return int.from_bytes(own, "little")

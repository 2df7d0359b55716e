"""LabelMe: a JSON file a frame. `group_id`, or else the label, names the track."""

import base64
import io
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from PIL import Image, ImageDraw
from pydantic import BaseModel

from masktween.errors import InputError
from masktween.formats import naming, segmentation
from masktween.formats.document import (
    ACCEPTED,
    POLYGONS,
    Document,
    Models,
    at,
    clip_of,
    joined,
    marks,
    stamped,
)
from masktween.formats.frames import numbered
from masktween.formats.images import opened
from masktween.formats.json_text import Id, Number, read_json, shaped, write_json
from masktween.labels import IGNORE, Boxed, Listing, Mask, Patch, Pixels, Rle, Size
from masktween.labels.rle import check_size

NAME = "labelme"
_IGNORE = "__ignore__"
_VERSION = "5.4.1"  # the first with mask shapes
_Kind = Literal[
    "polygon",
    "mask",
    "circle",
    "rectangle",
    "oriented_rectangle",
    "point",
    "points",
    "line",
    "linestrip",
]


class _Shape(BaseModel):
    label: Id
    points: list[Any]
    group_id: Id | None = None
    shape_type: _Kind | None = None
    mask: str | None = None
    flags: dict[str, Any] | None = None
    description: Any = None
    masktween_track: str | None = None


class _File(BaseModel):
    shapes: list[_Shape]
    imagePath: str = ""
    imageHeight: Number
    imageWidth: Number
    flags: dict[str, Any] | None = None


def read(path: Path) -> Document:
    files = (
        numbered(path, (".json",)) if path.is_dir() else {naming.number_in(path.name) or 0: path}
    )
    native, names, size, extras = {}, {}, None, Counter[str]()
    found: list[tuple[_Shape, Mask | Boxed]] = []
    for frame, own in files.items():
        content = read_json(own)
        file = shaped(content, _File, own)
        native[frame], names[frame] = (own.name, content), file.imagePath or f"{own.stem}.jpg"
        size = file.imageHeight, file.imageWidth
        extras["attributes"] += len(file.flags or ())
        for number, (shape, record) in enumerate(zip(file.shapes, content["shapes"], strict=True)):
            category = IGNORE if shape.label == _IGNORE else str(shape.label).strip()
            with at(place := f"{own}: shapes.{number}"):
                points = segmentation.outline(shape.points)
                rle = _pixels(shape, points, size)
            extras["attributes"] += len((shape.flags or {}).keys() - {ACCEPTED})
            extras["attributes"] += bool(shape.description)
            if rle and rle.area():
                extras[POLYGONS] += shape.shape_type != "mask"
                origin = {
                    "place": place,
                    "records": [record],
                    **stamped(record | (shape.flags or {})),
                }
                found.append((shape, Mask(frame, "", category, rle, **origin)))
            elif shape.shape_type == "rectangle" and (box := segmentation.bounds(points)):
                found.append((shape, Boxed(frame, "", category, box)))
            else:
                extras[f"{shape.shape_type} shapes"] += 1
    masks, boxes = _tracked(found)
    name = (path if path.is_dir() else path.parent).resolve().name
    return Document(
        NAME,
        (clip_of(masks, boxes=boxes, name=name, listing=Listing(names, size)),),
        native,
        +extras,
    )


def _pixels(shape: _Shape, points: Pixels, size: Size) -> Rle | None:
    """As LabelMe's own export draws them."""
    check_size(*size)
    if shape.shape_type == "mask":
        if not shape.mask or not len(points):
            raise ValueError("a mask shape needs its points and its mask")
        try:
            with opened(base64.b64decode(shape.mask)) as image:
                pixels = np.asarray(image.convert("L")) > 0
        except InputError as error:
            raise ValueError(f"its mask is damaged ({error})") from error
        return Rle.from_patch(Patch(int(points[0, 0]), int(points[0, 1]), pixels), *size)
    canvas = Image.new("L", size[::-1])
    if shape.shape_type == "circle" and len(points) == 2:
        radius = math.dist(*points)
        ImageDraw.Draw(canvas).ellipse([*points[0] - radius, *points[0] + radius], 1, 1)
    elif shape.shape_type in ("polygon", None) and len(points) > 2:
        ImageDraw.Draw(canvas).polygon(points.ravel().tolist(), 1, 1)
    if not (box := canvas.getbbox()):
        return None
    return Rle.from_patch(Patch(*box[:2], np.asarray(canvas.crop(box)) > 0), *size)


def _tracked(found: Sequence[tuple[_Shape, Mask | Boxed]]) -> tuple[list[Mask], tuple[Boxed, ...]]:
    """A label that stands twice in a frame without a group names no track."""
    labels, drawn = defaultdict(set), Counter[tuple[str, int, type]]()
    for shape, one in found:
        labels[shape.group_id].add(one.category)
        drawn[one.category, one.frame, type(one)] += shape.group_id is None
    repeated = {category for (category, *_), times in drawn.items() if times > 1}
    parts: dict[Any, list[Mask]] = defaultdict(list)
    boxes = []
    for number, (shape, one) in enumerate(found):
        group = shape.group_id
        if group is None:
            track = shape.masktween_track or "" if one.category in repeated else one.category
        else:
            track = f"{one.category}-{group}" if len(labels[group]) > 1 else str(group)
        if isinstance(one, Boxed):
            boxes.append(one._replace(track=track))
        else:
            parts[number if group is None else (one.frame, track)].append(replace(one, track=track))
    return [joined(own) for own in parts.values()], tuple(boxes)


def write(document: Document, folder: Path) -> None:
    (clip,) = document.clips
    files: dict[int, tuple[str, Any]] = dict(document.native or {})
    gone = {id(record) for mask in document.dropped() for record in mask.records}
    for _, content in files.values():
        own = () if document.is_addition else content["shapes"]
        content["shapes"] = [shape for shape in own if id(shape) not in gone]
    name, model_of = naming.namer(clip.listing.names, "{:06}.jpg"), Models(document, 0)
    for one in clip.objects():
        record = one.records[0] if isinstance(one, Mask) and one.records else None
        if record is None:
            if one.frame not in files:
                image = name(one.frame) if document.native else naming.base(name(one.frame))
                size = one.rle.size if isinstance(one, Mask) else clip.listing.size or (0, 0)
                files[one.frame] = f"{naming.file_stem(image, one.frame)}.json", _blank(image, size)
            record = _shape(one, isinstance(one, Mask) and model_of(one))
            files[one.frame][1]["shapes"].append(record)
        if isinstance(one, Mask) and (changes := marks(one, record)):
            if ACCEPTED in changes:  # a flag is a checkbox in LabelMe
                record["flags"] = (record.get("flags") or {}) | {ACCEPTED: changes.pop(ACCEPTED)}
            record |= changes
    folder.mkdir(parents=True)
    frames = document.footage.get(clip.name)
    for frame, (file_name, content) in files.items():
        if content["shapes"] or not document.is_addition:
            write_json(folder / file_name, content, indent=2)
            image = content.get("imagePath", "")
            # LabelMe opens no file whose image is not where it says.
            if frames and frame in frames and not content.get("imageData"):
                frames.save(frame, folder, image)


def _blank(image: str, size: Size) -> dict[str, Any]:
    content = {"version": _VERSION, "flags": {}, "shapes": [], "imagePath": image}
    return content | {"imageData": None, "imageHeight": size[0], "imageWidth": size[1]}


def _shape(one: Mask | Boxed, model: Any) -> dict[str, Any]:
    label = _IGNORE if one.category == IGNORE else one.category
    group = int(one.track) if one.track.isdecimal() and label != _IGNORE else None
    record: dict[str, Any] = {"label": label, "group_id": group, "description": "", "flags": {}}
    if model:
        record = {
            key: model.get(key, None if key == "group_id" else old) for key, old in record.items()
        }
    if isinstance(one, Boxed):
        x, y, w, h = one.box
        return record | {"shape_type": "rectangle", "points": [[x, y], [x + w, y + h]]}
    patch, file = one.rle.patch(), io.BytesIO()
    Image.fromarray(patch.pixels.view(np.uint8)).save(file, "PNG")
    left, top, right, bottom = patch.window
    record |= {"shape_type": "mask", "points": [[left, top], [right - 1, bottom - 1]]}
    return record | {"mask": base64.b64encode(file.getvalue()).decode()}

"""COCO-video: COCO's images and annotations, with `videos` and an id for each track."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from masktween.errors import InputError
from masktween.formats import naming, segmentation
from masktween.formats.document import (
    POLYGONS,
    STAMP,
    TRACK,
    Document,
    Models,
    at,
    clip_of,
    marks,
    stamped,
)
from masktween.formats.json_text import Coordinate, Id, Number, shaped, write_json
from masktween.labels import IGNORE, Box, Boxed, Clip, Listing, Mask

NAME = "coco"
Bbox = tuple[Coordinate, Coordinate, Coordinate, Coordinate]
_IDENTITY = ("instance_id", "track_id")
_USED = {"id", "image_id", "video_id", "category_id", "segmentation", "bbox", "area", "iscrowd"}
_USED |= {*_IDENTITY, "attributes", "keyframe"}


class Named(BaseModel):
    id: Id
    name: Id = ""


class _Image(BaseModel):
    id: Id
    file_name: str = ""
    height: Number
    width: Number
    video_id: Id | None = None
    frame_id: Number | None = None


class _Annotation(BaseModel):
    image_id: Id
    category_id: Id
    instance_id: Id | None = None
    track_id: Id | None = None
    segmentation: Any = None
    bbox: Bbox | tuple[()] | None = None
    iscrowd: bool | None = False
    attributes: dict[str, Any] | None = None

    @property
    def track(self) -> str:
        own = self.attributes or {}
        ids = self.instance_id, self.track_id, own.get("track_id"), own.get(TRACK)
        return next((str(one) for one in ids if one not in (None, "", -1)), "")


class _File(BaseModel):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[Named] = []
    videos: list[Named] = []


def class_names(categories: Sequence[Named]) -> dict[Id, str]:
    return {one.id: str(one.name or one.id) for one in categories}


def own_keys(record: dict[str, Any], used: set[str]) -> int:
    """How many attributes of a record are the user's own."""
    keys = record.keys() | (record.get("attributes") or {})
    return sum(not key.startswith("masktween_") for key in keys - used)


def read(path: Path, content: Any) -> Document:
    file, extras = shaped(content, _File, path), Counter[str]()
    videos, classes = class_names(file.videos), class_names(file.categories)
    groups: dict[Id, list[tuple[_Image, Any]]] = defaultdict(list)
    for image, record in zip(file.images, content["images"], strict=True):
        home = image.file_name.removesuffix(naming.base(image.file_name))[:-1]
        groups[home if image.video_id is None else image.video_id].append((image, record))
    listings = {video: _listing([one for one, _ in own], path) for video, own in groups.items()}
    places = {
        image.id: (video, frame, image)
        for video, own in groups.items()
        for frame, (image, _) in zip(listings[video].names, own, strict=True)
    }
    if len(places) < len(file.images):
        raise InputError(f"{path}: two images have the same id")
    masks, boxes = defaultdict(list), defaultdict(list)
    for number, (one, record) in enumerate(
        zip(file.annotations, content["annotations"], strict=True)
    ):
        place, attributes = f"{path}: annotations.{number}", one.attributes or {}
        if one.image_id not in places:
            raise InputError(f"{place}: there is no image with the id {one.image_id}")
        video, frame, image = places[one.image_id]
        category = classes.get(one.category_id) or str(one.category_id)
        with at(place):
            rle = segmentation.decoded(one.segmentation, (image.height, image.width))
        extras["attributes"] += own_keys(record, _USED)
        if rle and attributes.get("keyframe") is False:
            extras["shapes that CVAT interpolated"] += 1
        elif rle:
            # Without videos it may be CVAT's export, which calls every mask a crowd.
            category = IGNORE if one.iscrowd and videos else category
            extras[POLYGONS] += isinstance(one.segmentation, list)
            origin = {"place": place, "records": [record], **stamped(attributes)}
            masks[video].append(Mask(frame, one.track, category, rle, **origin))
        elif one.bbox and min(one.bbox[2:]) > 0 and not one.iscrowd:
            boxes[video].append(Boxed(frame, one.track, category, Box(*one.bbox)))
        else:
            extras["annotations without a mask"] += 1
    clips = tuple(
        clip_of(
            masks[video],
            boxes=tuple(boxes[video]),
            name=videos.get(video) or str(video) or path.stem,
            listing=listings[video],
            native={f: record for f, (_, record) in zip(listings[video].names, own, strict=True)},
        )
        for video, own in groups.items()
    )
    return Document(NAME, clips, content, +extras)


def _listing(images: list[_Image], path: Path) -> Listing:
    """Frames have the numbers in their names where those are a series, else their `frame_id`."""
    names, ids = [image.file_name for image in images], [image.frame_id for image in images]
    stated = [number for number in ids if number is not None]
    numbers = naming.numbers_in(names)
    is_open = bool(numbers and len({n - i for n, i in zip(numbers, stated, strict=False)}) < 2)
    numbers = numbers or (stated if len(stated) == len(ids) else list(range(len(ids))))
    if len(set(numbers)) < len(numbers):
        twice = Counter(numbers).most_common(1)[0][0]
        raise InputError(f"{path}: two images of one video have the frame_id {twice}")
    size = images[0].height, images[0].width
    return Listing(
        dict(zip(numbers, names, strict=True)), size, None if is_open else sorted(numbers)
    )


def free_ids(records: Sequence[Any]) -> Iterator[int]:
    used = (str(record.get("id")) for record in records)
    return count(max((int(one) for one in used if one.isdecimal()), default=0) + 1)


def categories_of(clips: Sequence[Clip]) -> list[dict[str, Any]]:
    names = {one.category for clip in clips for one in clip.objects()}
    return [{"id": n, "name": name, "supercategory": ""} for n, name in enumerate(sorted(names), 1)]


def write(document: Document, path: Path) -> None:
    content = document.native or {
        "info": {},
        "categories": categories_of(document.clips),
        "videos": [{"id": n, "name": clip.name} for n, clip in enumerate(document.clips, 1)],
        "images": [],
        "annotations": [],
    }
    classes = {one.get("name"): one["id"] for one in content.get("categories", [])}
    image_ids, ids = free_ids(content["images"]), free_ids(content["annotations"])
    gone = {id(mask.records[0]) for mask in document.dropped()}
    records = [r for r in content["annotations"] if id(r) not in gone and not document.is_addition]
    for place, clip in enumerate(document.clips):
        images = _images(clip, place + 1, image_ids, content["images"])
        model_of = Models(document, place)

        for one in clip.objects():
            record = one.records[0] if isinstance(one, Mask) and one.records else None
            if record is None:
                image, model = images[one.frame], isinstance(one, Mask) and model_of(one)
                record = {"id": next(ids), "image_id": image["id"]}
                record |= {"video_id": image["video_id"]} if "video_id" in image else {}
                record |= _identity(one, model, classes) | _shape(one)
                records.append(record)
            own = record.get("attributes") or {}
            if isinstance(one, Mask) and (changes := marks(one, own)):
                record["attributes"] = own | changes
    write_json(path, content | {"annotations": records})


def _images(clip: Clip, video: int, ids: Iterator[int], every: list[Any]) -> dict[int, Any]:
    """The record of each frame. Those that the file lacks are added to `every`."""
    images: dict[int, Any] = dict(clip.native or {})
    sizes = dict.fromkeys(() if images else clip.listing.names, clip.listing.size)
    sizes |= {one.frame: clip.listing.size for one in clip.boxes}
    sizes |= {mask.frame: mask.rle.size for mask in clip.masks + clip.ignored}
    start, like = min(images.items(), default=(0, {"video_id": video, "frame_id": 0}))
    name = naming.namer(clip.listing.names, "{:06}.jpg")
    for frame in sorted(sizes.keys() - images.keys()):
        height, width = sizes[frame] or (0, 0)
        image = {"id": next(ids), "file_name": name(frame), "height": height, "width": width}
        image |= {"video_id": like["video_id"]} if "video_id" in like else {}
        if like.get("frame_id") is not None:
            image["frame_id"] = int(float(like["frame_id"])) + frame - start
        every.append(images.setdefault(frame, image))
    return images


def _identity(one: Mask | Boxed, model: Any, classes: dict[str, int]) -> dict[str, Any]:
    if model:
        own = {
            k: v for k, v in (model.get("attributes") or {}).items() if k not in (STAMP, "keyframe")
        }
        keys = [key for key in ("category_id", *_IDENTITY) if key in model]
        return {key: model[key] for key in keys} | {"iscrowd": 0, "attributes": own}
    track = int(one.track) if one.track.isdecimal() else one.track or None
    crowd = int(one.category == IGNORE)
    return {"category_id": classes[one.category], "instance_id": track, "iscrowd": crowd}


def _shape(one: Mask | Boxed) -> dict[str, Any]:
    if isinstance(one, Boxed):
        return {"segmentation": [], "bbox": one.box, "area": one.box.w * one.box.h}
    rle = one.rle
    return {"segmentation": segmentation.encoded(rle), "bbox": rle.box(), "area": rle.area()}

"""YouTube-VIS: one annotation a track, with a list entry for each of its video's frames."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from masktween.errors import InputError
from masktween.formats import naming, segmentation
from masktween.formats.coco import Bbox, Named, categories_of, class_names, own_keys
from masktween.formats.document import POLYGONS, STAMP, Document, Models, at, clip_of, stamped
from masktween.formats.json_text import Id, Number, shaped, write_json
from masktween.labels import IGNORE, Box, Boxed, Clip, Listing, Mask

NAME = "youtube-vis"
_LISTS = ("segmentations", "bboxes", "areas")
_USED = {"id", "video_id", "category_id", "iscrowd", "height", "width", "length", *_LISTS}
_MAX_ENTRIES = 100_000_000  # tracks times frames, which the lists must spell out


class _Video(BaseModel):
    id: Id
    height: Number
    width: Number
    file_names: list[str]
    name: Id = ""


class _Track(BaseModel):
    id: Id
    video_id: Id
    category_id: Id
    segmentations: list[Any] | None = None
    bboxes: list[Bbox | tuple[()] | None] | None = None
    areas: list[Any] | None = None
    iscrowd: bool | None = False
    attributes: dict[str, Any] | None = None
    masktween_filled: list[str | None] | None = None


class _File(BaseModel):
    videos: list[_Video]
    annotations: list[_Track]
    categories: list[Named] = []


def read(path: Path, content: Any) -> Document:
    file, extras = shaped(content, _File, path), Counter[str]()
    classes = class_names(file.categories)
    clips = {
        video.id: _empty_clip(video, record)
        for video, record in zip(file.videos, content["videos"], strict=True)
    }
    if len(clips) < len(file.videos):
        raise InputError(f"{path}: two videos have the same id")
    found: dict[Id, list[Mask | Boxed]] = defaultdict(list)
    for number, (track, record) in enumerate(
        zip(file.annotations, content["annotations"], strict=True)
    ):
        place = f"{path}: annotations.{number}"
        if track.video_id not in clips:
            raise InputError(f"{place}: there is no video with the id {track.video_id}")
        name = classes.get(track.category_id) or str(track.category_id)
        listing = clips[track.video_id].listing
        found[track.video_id] += _objects(track, record, name, listing, place)
        clips[track.video_id].native[1].append(record)
        extras["attributes"] += own_keys(record, _USED)
        extras[POLYGONS] += sum(isinstance(one, list) for one in track.segmentations or ())
    whole = []
    for video, clip in clips.items():
        masks = clip_of(one for one in found[video] if isinstance(one, Mask))
        boxes = tuple(one for one in found[video] if isinstance(one, Boxed))
        whole.append(replace(clip, masks=masks.masks, ignored=masks.ignored, boxes=boxes))
    return Document(NAME, tuple(whole), content, +extras)


def _empty_clip(video: _Video, record: Any) -> Clip:
    names = video.file_names
    numbers = naming.numbers_in(names)
    listing = Listing(
        dict(zip(numbers or range(len(names)), names, strict=True)),
        (video.height, video.width),
        None if numbers else range(len(names)),
    )
    folder = naming.base(names[0].removesuffix(naming.base(names[0]))[:-1]) if names else ""
    return Clip(
        (), name=str(video.name or folder or video.id), listing=listing, native=(record, [])
    )


def _objects(
    track: _Track, record: Any, name: str, listing: Listing, place: str
) -> Iterator[Mask | Boxed]:
    blank = [None] * len(listing.names)
    lists = [own or blank for own in (track.segmentations, track.bboxes, track.masktween_filled)]
    if any(len(own) != len(blank) for own in (*lists, track.areas or blank)):
        raise InputError(
            f"{place}: its lists do not have one entry for each of {len(blank)} frames"
        )
    category = IGNORE if track.iscrowd else name
    assert listing.size
    for slot, (frame, shape, box, stamp) in enumerate(zip(listing.names, *lists, strict=True)):
        if not shape and not box:
            continue
        with at(own := f"{place}.segmentations.{slot}"):
            rle = segmentation.decoded(shape, listing.size)
        if rle:
            origin = {"place": own, "records": [record, slot], **stamped({STAMP: stamp})}
            yield Mask(frame, str(track.id), category, rle, **origin)
        elif box and min(box[2:]) > 0 and not track.iscrowd:
            yield Boxed(frame, str(track.id), category, Box(*box))


def write(document: Document, path: Path) -> None:
    blank = {
        "info": {},
        "categories": categories_of(document.clips),
        "videos": [],
        "annotations": [],
    }
    content = document.native or blank
    for mask in document.dropped():
        record, slot = mask.records
        for key in (key for key in (*_LISTS, STAMP) if record.get(key)):
            if key != "bboxes" or record[key][slot] == list(mask.rle.box()):  # else a person's
                record[key][slot] = None
    for place, clip in enumerate(document.clips):
        video, tracks = clip.native or (_new_video(clip, content), [])
        slots = _slots(clip, video, tracks, document.is_addition)
        model_of = Models(document, place)
        new = {} if document.native else _new_tracks(clip, video, content)
        for mask in clip.masks + clip.ignored:
            record = mask.records[0] if mask.records else new.get(mask.track) or model_of(mask)
            entries: dict[str, Any] = {}
            if not mask.records:
                rle = mask.rle
                shape = {"counts": rle.runs().tolist(), "size": rle.size}
                entries = dict(zip(_LISTS, (shape, rle.box(), rle.area()), strict=True))
            if mask.stamp or record.get(STAMP):
                entries[STAMP] = mask.stamp or None
            for key, value in entries.items():
                record[key] = record.get(key) or [None] * len(slots)
                if key != "bboxes" or not record[key][slots[mask.frame]]:
                    record[key][slots[mask.frame]] = value
        for one in clip.boxes:
            listed = new[one.track]["bboxes"]
            listed[slots[one.frame]] = listed[slots[one.frame]] or one.box
    if document.is_addition:
        content["annotations"] = [r for r in content["annotations"] if any(r.get(STAMP) or ())]
    write_json(path, content)


def _new_video(clip: Clip, content: Any) -> Any:
    sizes = {mask.rle.size for mask in clip.masks + clip.ignored}
    if len(sizes) > 1:
        raise InputError(f"{NAME} has one size for a video, but {clip.name}'s masks have several")
    height, width = sizes.pop() if sizes else clip.listing.size or (0, 0)
    video = {"id": len(content["videos"]) + 1, "height": height, "width": width, "file_names": []}
    content["videos"].append(video)
    return video


def _slots(clip: Clip, video: Any, tracks: list[Any], is_cleared: bool) -> dict[int, int]:
    """Each frame's place in the lists, which are lengthened to hold every frame with a mask."""
    old = list(
        (clip.native and naming.numbers_in(video["file_names"])) or range(len(video["file_names"]))
    )
    frames = {one.frame for one in clip.objects()}
    frames |= set(old or clip.listing.names)
    order = sorted(frames) if len(frames) > len(old) else old
    if len(order) * len({mask.track for mask in clip.masks}) > _MAX_ENTRIES:
        raise InputError(f"{clip.name}: past {NAME}'s limit of {_MAX_ENTRIES:,} tracks x frames")
    for record in tracks if order != old or is_cleared else ():
        for key, values in record.items():
            if isinstance(values, list) and len(values) == len(old):
                kept = (
                    {}
                    if is_cleared and key in (*_LISTS, STAMP)
                    else dict(zip(old, values, strict=True))
                )
                record[key] = [kept.get(frame) for frame in order]
        if record.get("length") == len(old):
            record["length"] = len(order)
    if order != old:
        name = naming.namer(clip.listing.names, "{:05}.jpg")
        names = [name(frame) for frame in order]
        if not old:
            is_series = naming.numbers_in(names) == order
            names = [
                naming.base(n) if is_series else f"{f:05}.jpg"
                for f, n in zip(order, names, strict=True)
            ]
            names = [f"{clip.name}/{name}" for name in names]
        video |= {"file_names": names, "length": len(order)}
    return {frame: slot for slot, frame in enumerate(order)}


def _new_tracks(clip: Clip, video: Any, content: Any) -> dict[str, Any]:
    classes = {one["name"]: one["id"] for one in content["categories"]}
    categories = {one.track: one.category for one in reversed(clip.objects())}
    tracks = {
        track: {"id": int(track), "video_id": video["id"], "category_id": classes[category]}
        | {"iscrowd": int(category == IGNORE), "height": video["height"], "width": video["width"]}
        | {"length": video["length"]}
        | {key: [None] * video["length"] for key in _LISTS}
        for track, category in categories.items()
    }
    content["annotations"] += tracks.values()
    return tracks

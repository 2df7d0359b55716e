"""From an export's elements to clips.

CVAT exports a mask, or a polygon that is no track, as a track of one frame whose id means nothing.
Such a shape is known by an attribute or by its group, and failing both is left to be linked.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from masktween.errors import InputError
from masktween.formats import naming
from masktween.formats.cvat.shapes import REGIONS, attributes_of, box_of, is_set, pixels_of
from masktween.formats.cvat.tasks import IMAGES, VIDEO, Task, tasks_of, whole_number
from masktween.formats.document import (
    POLYGONS,
    TRACK,
    Document,
    Sizer,
    at,
    clip_of,
    joined,
    stamped,
)
from masktween.formats.xml_text import read_xml
from masktween.labels import Boxed, Clip, Listing, Mask, Size

_IDENTITY = (TRACK, "track_id", "instance_id", "object_id")


class Record(NamedTuple):
    parent: Element  # its track or image
    shape: Element


class _Shape(NamedTuple):
    record: Record
    place: str
    frame: int
    label: str
    group: str
    track: str  # where it belongs to a real one
    size: Size | None


def read(path: Path, size_of: Sizer) -> Document:
    root, extras = read_xml(path), Counter[str]()
    if root.tag != "annotations":
        raise InputError(f"{path}: not CVAT's XML, whose root is <annotations>")
    with at(path):
        tasks = tasks_of(root)
        clips = tuple(_clip(task, path, size_of, extras) for task in tasks)
    has_images = any(task.images for task in tasks)
    return Document(IMAGES if has_images else VIDEO, clips, root, +extras)


def _clip(task: Task, path: Path, size_of: Sizer, extras: Counter[str]) -> Clip:
    empty = Clip((), name=task.name or path.stem, listing=_listing(task), native=task)
    shapes = [*_in_images(task, path), *_in_tracks(task, path)]
    if not task.size and any(not s.size and s.record.shape.tag in REGIONS for s in shapes):
        task.size = size_of(empty)
    parts: dict[Any, list[Mask]] = defaultdict(list)
    boxes, exits = [], set()
    for one, track in zip(shapes, _tracks(shapes), strict=True):
        shape, attributes = one.record.shape, attributes_of(one.record.shape)
        if is_set(shape, "outside"):
            exits |= {(one.frame, track)} if one.track and shape.tag in REGIONS else set()
            continue
        extras["attributes"] += sum(not name.startswith("masktween_") for name in attributes)
        extras["attributes"] += is_set(shape, "occluded")
        with at(one.place):
            if shape.tag == "box" and (box := box_of(shape)):
                boxes.append(Boxed(one.frame, track, one.label, box))
            elif shape.tag in REGIONS and not is_set(shape, "keyframe", "1"):
                extras["shapes that CVAT interpolated"] += 1
            elif shape.tag in REGIONS and (rle := pixels_of(shape, _size(one, task))):
                extras[POLYGONS] += shape.tag != "mask"
                layer = int(float(shape.get("z_order") or 0))
                origin = {"place": one.place, "records": [one.record], **stamped(attributes)}
                is_part = one.group and not one.track
                parts[(one.frame, track, one.group, one.label) if is_part else one.record].append(
                    Mask(one.frame, track, one.label, rle, layer=layer, **origin)
                )
            else:
                extras[f"<{shape.tag}> shapes"] += 1
    clip = clip_of(map(joined, parts.values()), boxes=tuple(boxes))
    listing = empty.listing._replace(size=empty.listing.size or task.size)
    return replace(clip, exits=frozenset(exits), name=empty.name, listing=listing, native=task)


def _size(one: _Shape, task: Task) -> Size:
    if not (size := one.size or task.size):
        raise ValueError("the file does not say how large its frames are; give them with --frames")
    return size


def _listing(task: Task) -> Listing:
    """Also notes in `task` which image is which frame."""
    homes = tuple(filter(None, (naming.stem(task.video), task.belonging.get("subset"))))
    length = None
    if task.count and not task.start and not task.is_job:
        length = task.count * task.step if task.stop is None else task.stop + 1
    if not task.images:
        steps = range(task.start, 10**18 if task.stop is None else task.stop + 1, task.step)
        numbers = steps if task.start or task.step > 1 or task.is_job else None
        return Listing({}, task.size, numbers, length, not task.video, homes)
    names = [image.get("name", "") for image in task.images]
    ids = [whole_number(image.get("id"), "an image's id") for image in task.images]
    series = naming.numbers_in(names)
    is_video = series == ids and naming.base(names[0]).startswith("frame_")
    frames = [number - task.shift for number in ids] if is_video or not series else series
    task.by_frame = dict(zip(frames, task.images, strict=True))
    if len(task.by_frame) < len(frames):
        raise ValueError("two images have the same id")
    is_closed = not series or task.count == len(frames) or task.step > 1
    own = {} if is_video and task.shift else dict(zip(frames, names, strict=True))
    return Listing(
        own,
        _stated_size(task.images[0]),
        sorted(frames) if is_closed else None,
        length if is_video else None,
        homes=homes,
    )


def _stated_size(image: Element) -> Size | None:
    if not image.get("height"):
        return None
    height, width = (whole_number(image.get(n), f"an image's {n}") for n in ("height", "width"))
    return height, width


def _group(element: Element) -> str:
    return element.get("group_id", "").strip().lstrip("0")


def _in_images(task: Task, path: Path) -> Iterator[_Shape]:
    for frame, image in task.by_frame.items():
        size = _stated_size(image)
        for number, shape in enumerate(image, 1):
            place = f"{path}: image {image.get('name')}, shape {number}"
            label = shape.get("label", "")
            yield _Shape(Record(image, shape), place, frame, label, _group(shape), "", size)


def _in_tracks(task: Task, path: Path) -> Iterator[_Shape]:
    for track in task.tracks:
        shapes = [shape for shape in track if shape.tag != "attribute"]
        is_real = _is_real(shapes, task)
        name, label = track.get("id", "").strip(), track.get("label", "")
        for shape in shapes:
            frame = whole_number(shape.get("frame"), f"a frame of track {name}")
            place = f"{path}: track {name}, frame {frame}"
            own = frame - task.shift, label, _group(track), name if is_real else ""
            yield _Shape(Record(track, shape), place, *own, None)


def _is_real(shapes: list[Element], task: Task) -> bool:
    """Whether it is more than CVAT makes of a lone shape, which it ends at once."""
    if sum(not is_set(shape, "outside") for shape in shapes) > 1:
        return True
    frames = [whole_number(shape.get("frame"), "a shape's frame") - task.shift for shape in shapes]
    if not shapes or shapes[0].tag == "mask" or attributes_of(shapes[0]).get(TRACK):
        return False
    if len(frames) == 1:
        return task.stop is None or frames[0] + task.step < task.stop
    return frames[1] > frames[0] + task.step


def _tracks(shapes: list[_Shape]) -> Iterator[str]:
    """Each shape's track: a real one, else by an attribute, else by its group, else none."""
    real = {(one.group, one.label): one.track for one in shapes if one.track and one.group}
    taken = {one.track for one in shapes}
    labels, frames = defaultdict(set), defaultdict(set)
    for one in shapes:
        if one.group and not is_set(one.record.shape, "outside"):
            labels[one.group].add(one.label)
            frames[one.group].add(one.frame)
    spans_frames = any(len(own) > 1 for own in frames.values())  # else they only join parts
    for one in shapes:
        attributes = attributes_of(one.record.shape)
        stated = next(filter(None, (attributes.get(name, "").strip() for name in _IDENTITY)), "")
        if one.track or stated or not one.group:
            yield one.track or stated
        elif known := real.get((one.group, one.label)):
            yield known
        elif not spans_frames:
            yield ""
        else:
            is_plain = len(labels[one.group]) == 1 and one.group not in taken
            yield one.group if is_plain else f"{one.label}-{one.group}"

"""Add masks to an export, or make a new one.

CVAT's importer keeps only the first mask of a track, so each mask gets a track of its own.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from masktween.errors import InputError
from masktween.formats import naming
from masktween.formats.coco import free_ids
from masktween.formats.cvat.reading import Record
from masktween.formats.cvat.shapes import attributes_of, box_fields, is_set, mask_fields
from masktween.formats.cvat.tasks import VIDEO, Task
from masktween.formats.document import ACCEPTED, STAMP, TRACK, Document, Models, marks
from masktween.formats.xml_text import write_xml
from masktween.labels import Boxed, Clip, Mask
from masktween.labels.rle import patches

_DECLARED = {TRACK: "text", STAMP: "text", ACCEPTED: "checkbox"}
_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write(document: Document, path: Path) -> None:
    root: Element = document.native
    tasks: Sequence[Task] = [clip.native for clip in document.clips]
    if document.native is None:
        root, tasks = _new_root(document)
    _clear(root, document)
    ids, labels = free_ids(root.findall("track")), set()
    for place, (clip, task) in enumerate(zip(document.clips, tasks, strict=True)):
        model_of = Models(document, place)
        things = clip.objects()
        if document.format != VIDEO:
            _add_images(root, clip, task, things)
        things.sort(key=lambda one: one.frame)
        pixels = patches([one.rle for one in things if isinstance(one, Mask) and not one.records])
        for one in things:
            if isinstance(one, Mask) and one.records:
                shape = one.records[0].shape
                changes = marks(one, attributes_of(shape))
            else:
                model = model_of(one) if isinstance(one, Mask) else None
                outline = (
                    mask_fields(next(pixels)) if isinstance(one, Mask) else box_fields(one.box)
                )
                own_ids = ids if document.format == VIDEO else None
                shape = _add_shape(root, task, one, outline, model, own_ids)
                changes = {TRACK: one.track} | (marks(one, {}) if isinstance(one, Mask) else {})
            _set_attributes(shape, changes)
            labels |= {one.category} if changes else set()
    for label in root.iterfind("meta/*/labels/label"):
        if label.findtext("name") in labels:
            _declare(label)
    write_xml(path, root)


def _clear(root: Element, document: Document) -> None:
    """Take out what is no longer wanted, and the tracks that this leaves with nothing to show."""
    gone = [record for mask in document.dropped() for record in mask.records]
    for parent, shape in gone:
        parent.remove(shape)
    emptied = {p for p, _ in gone if p.tag == "track" and all(is_set(s, "outside") for s in p)}
    if document.is_addition:
        emptied = set(root.iterfind("track"))
        for image in root.iterfind("image"):
            del image[:]
    root[:] = [element for element in root if element not in emptied]


def _add_images(root: Element, clip: Clip, task: Task, things: Sequence[Mask | Boxed]) -> None:
    is_new, name = not task.by_frame, naming.namer(clip.listing.names, "frame_{:06}.png")
    sizes = dict.fromkeys(clip.listing.names if is_new else (), clip.listing.size)
    sizes |= {
        one.frame: one.rle.size if isinstance(one, Mask) else clip.listing.size for one in things
    }
    start, first = min(task.by_frame.items(), default=(0, Element("image", id="0")))
    ahead = int(float(first.attrib["id"])) - start
    for frame in sorted(sizes.keys() - task.by_frame.keys()):
        height, width = sizes[frame] or (0, 0)
        own = _legal(naming.base(name(frame)) if is_new else name(frame))
        fields = {"id": str(max(frame + ahead, 0)), "name": own, **task.belonging}
        task.by_frame[frame] = SubElement(
            root, "image", fields, width=str(width), height=str(height)
        )


def _add_shape(
    root: Element,
    task: Task,
    one: Mask | Boxed,
    outline: dict[str, str],
    model: Record | None,
    ids: Iterator[int] | None,
) -> Element:
    """To its image, or with `ids` as a track of one frame."""
    is_mask, is_filled = isinstance(one, Mask), isinstance(one, Mask) and not one.is_manual
    named = {"label": _legal(one.category), "source": "auto" if is_filled else "manual"}
    group = (
        one.track if one.track.isdecimal() and not model and 0 < int(one.track) < 2**31 else None
    )
    if model:
        group = model.shape.get("group_id") or model.parent.get("group_id")
    named |= {"group_id": group} if group else {}
    fields = {"occluded": "0", "z_order": str(one.layer if isinstance(one, Mask) else 0)}
    fields |= outline
    tag = "mask" if is_mask else "box"
    if ids is None:
        shape = SubElement(task.by_frame[one.frame], tag, named | fields)
    else:
        track = SubElement(root, "track", {"id": str(next(ids)), **named, **task.belonging})
        frame = one.frame + task.shift
        shape = SubElement(
            track, tag, {"frame": str(frame), "keyframe": "1", "outside": "0"} | fields
        )
        if task.stop is None or one.frame + task.step <= task.stop:
            SubElement(track, tag, shape.attrib, frame=str(frame + task.step), outside="1")
    _set_attributes(shape, attributes_of(model.shape) if model else {})
    return shape


def _set_attributes(shape: Element, values: Mapping[str, Any]) -> None:
    present = {one.get("name"): one for one in shape.iterfind("attribute")}
    for name, value in values.items():
        element = present[name] if name in present else SubElement(shape, "attribute", name=name)
        element.text = str(value).lower() if isinstance(value, bool) else _legal(value)


def _legal(text: str) -> str:
    if _ILLEGAL.search(text):
        raise InputError(f"XML cannot hold a character of {text!r}")
    return text


def _fill(parent: Element, **texts: object) -> Element:
    for tag, text in texts.items():
        SubElement(parent, tag).text = _legal(str(text))
    return parent


def _declare(label: Element) -> None:
    declared = label.find("attributes")
    declared = SubElement(label, "attributes") if declared is None else declared
    known = {one.findtext("name") for one in declared}
    for name, kind in _DECLARED.items():
        if name not in known:
            blank = "false" if kind == "checkbox" else ""
            own = {"name": name, "mutable": True, "input_type": kind}
            _fill(SubElement(declared, "attribute"), **own, default_value=blank, values=blank)


def _new_root(document: Document) -> tuple[Element, list[Task]]:
    """One task, or a project in which each clip is a task and a subset of its own."""
    root, is_project = _fill(Element("annotations"), version="1.1"), len(document.clips) > 1
    top = SubElement(SubElement(root, "meta"), "project" if is_project else "task")
    listed, tasks = SubElement(top, "tasks") if is_project else None, []
    for number, clip in enumerate(document.clips, 1):
        about = top if listed is None else SubElement(listed, "task")
        own = {"task_id": str(number), "subset": _legal(clip.name)} if is_project else {}
        mode = "interpolation" if document.format == VIDEO else "annotation"
        _fill(about, id=number, name=clip.name, mode=mode, **({"subset": clip.name} if own else {}))
        sizes = {mask.rle.size for mask in clip.masks + clip.ignored}
        if document.format == VIDEO and len(sizes) > 1:
            raise InputError(f"{VIDEO} has one size for a video, but {clip.name} has several")
        if document.format == VIDEO and (size := min(sizes, default=clip.listing.size)):
            _fill(SubElement(about, "original_size"), width=size[1], height=size[0])
        last = max((one.frame for one in clip.objects()), default=0)
        tasks.append(Task(stop=last, belonging=own))
    labels = SubElement(top, "labels")
    every = (one for clip in document.clips for one in clip.objects())
    for name in sorted({one.category for one in every}):
        _fill(SubElement(labels, "label"), name=name, type="any")
    return root, tasks

"""From the paths that a command is given to clips that are ready to fill."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from masktween.datasets.alignment import Aligned, Numbering, aligned
from masktween.datasets.loading import Labels
from masktween.datasets.matching import read_boxes
from masktween.errors import InputError
from masktween.formats.frames import Frames
from masktween.labels import Boxes, Clip


class Job(NamedTuple):
    aligned: Aligned
    boxes: Boxes | None


def jobs(labels: Labels, frames: Path, boxes: Path | None, numbering: Numbering) -> dict[str, Job]:
    """By clip. One of a data set that has no frames or no keyframes gets a note instead."""
    drawn = read_boxes(boxes, labels, frames) if boxes else None
    found = {}
    for clip, own in labels.footage(frames):
        if own and (clip.manual().masks or len(labels.clips) == 1):
            ready = aligned(clip, own, numbering)
            if clip.name in labels.unrecorded:
                ready = ready._replace(clip=_with_holes_deleted(ready.clip, ready.frames))
            if clip.boxes and not boxes:
                labels.notes.append(
                    f"{clip.name}: its {len(clip.boxes):,} boxes are used only as --boxes"
                )
            given = (drawn or {}).get(clip.name, {}).items()
            moved = {(ready.times.get(frame, frame), track): box for (frame, track), box in given}
            found[clip.name] = Job(ready, None if drawn is None else moved)
        else:
            labels.notes.append(
                f"{clip.name}: left, as it has no {'keyframes' if own else 'frames'}"
            )
    if not found:
        raise InputError(
            f"{frames}: holds no frames for a clip with keyframes. Expected a video, numbered "
            f"images, or a folder or video named after each clip, such as {labels.clips[0].name}"
        )
    return found


def _with_holes_deleted(clip: Clip, frames: Frames) -> Clip:
    """With no ledger, a frame that lacks a mask amid a track's filled ones must have lost it."""
    spans = {
        track: filled
        for track, masks in clip.tracks().items()
        if (filled := [mask.frame for mask in masks if not mask.is_manual])
    }
    holes = {(n, t) for t, own in spans.items() for n in frames.numbers if own[0] < n < own[-1]}
    return replace(clip, deleted=frozenset(holes - {mask.key for mask in clip.masks}))

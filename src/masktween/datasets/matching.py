"""Match the tracks of one file to those of another, whose ids may be counted differently."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from masktween.datasets.loading import Labels, load
from masktween.errors import InputError
from masktween.formats import boxes_csv
from masktween.formats.catalog import head
from masktween.labels import Boxed, Boxes, Clip
from masktween.labels.linking import distances, paired

_SAME = 0.5  # the mean distance of two tracks' boxes, as linking measures it, if they are one


def boxes_of(clip: Clip) -> list[Boxed]:
    """Its boxes, and those round its masks."""
    shown = (mask for mask in clip.masks if mask.rle.area())
    return [*(Boxed(m.frame, m.track, m.category, m.rle.box()) for m in shown), *clip.boxes]


def matched(ours: Sequence[Boxed], theirs: Sequence[Boxed]) -> dict[str, str]:
    """The id among `theirs` of each of our tracks, by the frames that they share; else its own."""
    frames: dict[int, tuple[list[Boxed], list[Boxed]]] = defaultdict(lambda: ([], []))
    for side, objects in enumerate((ours, theirs)):
        for one in objects:
            frames[one.frame][side].append(one)
    totals, meetings = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for own, others in frames.values():
        if own and others:
            found = distances([one.box for one in own], [one.box for one in others]).clip(max=2)
            for (row, column), distance in np.ndenumerate(found):
                pair = own[row].track, others[column].track
                totals[pair] += distance
                meetings[pair] += 1
    rows, columns = (sorted({one.track for one in side}) for side in (ours, theirs))
    costs = np.full((len(rows), len(columns)), np.inf)
    for row, track in enumerate(rows):
        for column, other in enumerate(columns):
            if times := meetings.get((track, other)):
                costs[row, column] = totals[track, other] / times - _SAME * (track == other)
            elif track == other:
                costs[row, column] = _SAME
    names = {rows[row]: columns[column] for row, column in paired(costs, _SAME).items()}
    return {t: names.get(t) or (f"{t} of the other file" if t in columns else t) for t in rows}


def read_boxes(path: Path, labels: Labels, frames: Path) -> dict[str, Boxes]:
    """For each clip of `labels` that has any, under its ids."""
    tables = {one.stem: one for one in sorted(path.glob("*.csv"))} if path.is_dir() else {}
    if not path.is_dir() and _is_table(path):
        if len(labels.clips) > 1 and path.stem not in (clip.name for clip in labels.clips):
            raise InputError(f"{path}: is for one clip; give a folder with a CLIP.csv for each")
        tables = {labels.clips[0].name if len(labels.clips) == 1 else path.stem: path}
    found = {}
    other = None if tables else load(path, frames)
    for clip in labels.clips:
        if clip.name in tables:
            found[clip.name] = _under_its_ids(boxes_csv.read(tables[clip.name]), clip)
        elif other and (own := other.named(clip, labels)):
            is_same = other.documents[0].path.samefile(labels.documents[0].path)
            given = list(own.boxes) if is_same else boxes_of(own)
            names = matched(given, _keyframe_boxes(clip, given))
            found[clip.name] = {(one.frame, names[one.track]): one.box for one in given}
    if not found:
        raise InputError(f"{path}: has no boxes for any clip of the labels, by name")
    return found


def _under_its_ids(boxes: Boxes, clip: Clip) -> Boxes:
    """A table may use the ids in the labels' file; and it cannot know ids that were made up."""
    names = {new: track for track, (new, _) in clip.aliases.items() if new not in clip.aliases}
    if clip.is_linked and not {track for _, track in boxes} <= clip.classes().keys():
        given = [Boxed(*key, "", box) for key, box in boxes.items()]
        names = matched(given, _keyframe_boxes(clip, given))
    return {(frame, names.get(track, track)): box for (frame, track), box in boxes.items()}


def _keyframe_boxes(clip: Clip, given: Sequence[Boxed]) -> list[Boxed]:
    """Where the boxes have ids of their own, also those between the keyframes, to compare with."""
    drawn = sorted(boxes_of(Clip(clip.manual().masks)), key=lambda one: (one.track, one.frame))
    if {one.track for one in given} <= {one.track for one in drawn}:
        return drawn
    frames = sorted({one.frame for one in given})
    return drawn + [
        first._replace(frame=frame, box=first.box.towards(last.box, share))
        for first, last in pairwise(drawn)
        if first.track == last.track
        for frame in frames[bisect_right(frames, first.frame) : bisect_left(frames, last.frame)]
        for share in [(frame - first.frame) / (last.frame - first.frame)]
    ]


def _is_table(path: Path) -> bool:
    start = head(path)
    is_labels = start.startswith((b"<", b"{", b"PK")) or (
        start[:1].isdigit() and path.suffix.lower() == ".txt"
    )
    return path.suffix.lower() in (".csv", ".tsv") or not is_labels

"""Ids for the masks that came without, and classes that stand in a file of their own."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from masktween.formats.json_text import read_json, shaped
from masktween.labels import Boxed, Clip
from masktween.labels.linking import link

_DOUBTS_TOLD = 5


class _Object(BaseModel):
    category: str = ""


class _Video(BaseModel):
    objects: dict[str, _Object] = {}


class _Meta(BaseModel):
    videos: dict[str, _Video] = {}


class Classes:
    """YouTube-VOS's, from the `meta.json` beside `Annotations/`."""

    def __init__(self) -> None:
        self._files: dict[Path, Any] = {}

    def given(self, clip: Clip, folder: Path) -> Clip:
        path = folder.parent.with_name("meta.json") if folder.parent.name == "Annotations" else None
        if not path or clip.aliases or not path.is_file():
            return clip
        if path not in self._files:
            self._files[path] = shaped(read_json(path), _Meta, path).videos
        objects, held = self._files[path].get(folder.name, _Video()).objects, clip.classes()
        names = {track: (track, own.category) for track, own in objects.items() if track in held}
        return replace(
            clip.renamed(names), aliases={track: (track, held[track]) for track in names}
        )


def linked(clip: Clip, notes: list[str]) -> Clip:
    loose = sum(not mask.track for mask in clip.masks)
    if not loose and all(one.track for one in clip.boxes):
        return clip
    objects = [Boxed(m.frame, m.track, m.category, m.rle.box()) for m in clip.masks]
    tracks, doubts = link(objects, [mask.key for mask in clip.masks if not mask.is_manual])
    masks = tuple(
        m if m.track else replace(m, track=t) for m, t in zip(clip.masks, tracks, strict=True)
    )
    if loose:
        made = len(
            {track for mask, track in zip(clip.masks, tracks, strict=True) if not mask.track}
        )
        notes.append(
            f"{clip.name}: {loose:,} masks had no id, and were linked into {made:,} tracks"
        )
    notes += [f"{clip.name}: ambiguous: {doubt}" for doubt in doubts[:_DOUBTS_TOLD]]
    if len(doubts) > _DOUBTS_TOLD:
        notes.append(f"{clip.name}: {len(doubts) - _DOUBTS_TOLD:,} more links are ambiguous")
    objects = [one._replace(track=track) for one, track in zip(objects, tracks, strict=True)]
    tracks = link([*clip.boxes, *objects], [one[:2] for one in objects]).tracks
    boxes = tuple(one._replace(track=track) for one, track in zip(clip.boxes, tracks, strict=False))
    return replace(clip, masks=masks, boxes=boxes, is_linked=True)

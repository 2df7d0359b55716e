"""What a reader finds in one label file or folder, and what a writer is given."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from masktween.errors import InputError
from masktween.formats.frames import Frames
from masktween.labels import IGNORE, Clip, Key, Mask, Size
from masktween.labels.rle import AT_ONCE, union, unpacked

# The attributes in which provenance travels, where a format has attributes.
TRACK, STAMP, ACCEPTED = "masktween_track", "masktween_filled", "masktween_accepted"
POLYGONS = "polygons' points (their pixels are kept)"
Sizer = Callable[[Clip], Size | None]  # for files that do not state the size of their frames


@dataclass(frozen=True, eq=False)
class Document:
    format: str
    clips: tuple[Clip, ...]
    # The file as it was parsed. A writer changes it in place, and starts a new one without it.
    native: Any = None
    extras: Counter[str] = field(default_factory=Counter)  # what only `native` holds
    path: Path = Path()
    as_read: Sequence[Clip] = ()
    before: Sequence[Clip] = ()  # those, with their origins and tracks, under the file's ids
    is_addition: bool = False  # whether to leave out every annotation that `native` has
    footage: Mapping[str, Frames] = field(default_factory=dict)  # by clip

    def dropped(self) -> list[Mask]:
        """The masks of the file that are no longer in its clips."""
        kept = {id(mask.records) for clip in self.clips for mask in clip.masks}
        return [m for clip in self.as_read for m in clip.masks if id(m.records) not in kept]


class Models:
    """Finds the mask whose attributes a new one takes: that which it replaces, or a keyframe."""

    def __init__(self, document: Document, place: int) -> None:
        self._clip = document.before[place] if document.native is not None else Clip(())

    @cached_property
    def _replaced(self) -> dict[Key, Mask]:
        return {mask.key: mask for mask in self._clip.masks}

    @cached_property
    def _tracks(self) -> dict[str, list[Mask]]:
        return self._clip.manual().tracks()

    def __call__(self, mask: Mask) -> Any:
        """Its first record, or None."""
        model = self._replaced.get(mask.key)
        if not model and (drawn := self._tracks.get(mask.track)):
            model = drawn[max(bisect_right(drawn, mask.frame, key=lambda m: m.frame) - 1, 0)]
        return model.records[0] if model else None


def marks(mask: Mask, had: Mapping[str, Any]) -> dict[str, Any]:
    """The provenance to set on a record. A manual one that `had` none is left as it came."""
    if mask.is_manual and not had.get(STAMP):
        return {TRACK: mask.track} if had.get(TRACK) else {}
    return {TRACK: mask.track, STAMP: mask.stamp, ACCEPTED: mask.is_accepted}


def stamped(attributes: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a mask that a record's attributes give."""
    stamp = attributes.get(STAMP)
    if not stamp or not isinstance(stamp, str):
        return {}
    return {"stamp": stamp, "is_accepted": str(attributes.get(ACCEPTED)).lower() == "true"}


@contextmanager
def at(place: str | Path) -> Iterator[None]:
    """Tell where a value that makes no sense stands."""
    try:
        yield
    except (ValueError, OverflowError) as error:
        raise InputError(f"{place}: {error}") from error


def clip_of(masks: Iterable[Mask], **rest: Any) -> Clip:
    every = list(masks)
    ignored = tuple(mask for mask in every if mask.category == IGNORE)
    return Clip(tuple(mask for mask in every if mask.category != IGNORE), ignored, **rest)


def joined(parts: Sequence[Mask]) -> Mask:
    """One object that was drawn in several shapes."""
    if len(parts) == 1:
        return parts[0]
    with at(parts[0].place):
        rle = union([part.rle for part in parts])
    return replace(parts[0], rle=rle, records=[one for part in parts for one in part.records])


def check_sound(masks: Sequence[Mask]) -> None:
    masks = [mask for mask in masks if not mask.rle.is_sound]
    for start in range(0, len(masks), AT_ONCE):
        some = masks[start : start + AT_ONCE]
        try:
            unpacked([mask.rle for mask in some])
        except ValueError:
            for mask in some:
                with at(f"{mask.place}: the mask is broken"):
                    mask.rle.runs()


def check_unique(masks: Sequence[Mask]) -> None:
    first: dict[Key, Mask] = {}
    for mask in masks:
        if (other := first.setdefault(mask.key, mask)) is not mask:
            raise InputError(
                f"{mask.place}: id {mask.track} is in frame {mask.frame} twice; see {other.place}"
            )

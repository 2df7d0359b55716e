"""The labels of one video."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from masktween.labels.geometry import Box
from masktween.labels.rle import Rle, Size

MANUAL = "manual"
IGNORE = "ignore"  # the class of regions that are never filled, scored or trained on
Key = tuple[int, str]  # frame and track
Boxes = dict[Key, Box]


class Basis(NamedTuple):
    """What a mask was filled from. While that stands, filling again leaves the mask alone."""

    keyframes: tuple[str, ...] = ()  # their digests
    box: Box | None = None


@dataclass(frozen=True, slots=True)
class Mask:
    frame: int
    track: str  # empty as a reader finds it without an id, until it is linked
    category: str
    rle: Rle
    origin: str = MANUAL  # or the model that made it
    confidence: float = 1.0
    basis: Basis = field(default=Basis(), compare=False, repr=False)
    is_accepted: bool = field(default=False, repr=False)  # filled, and passed by a person
    layer: int = field(default=0, compare=False, repr=False)  # a higher one lies in front
    # As it stands in its file: where, in which of the format's own records, with what provenance.
    place: str = field(default="", compare=False, repr=False)
    records: Sequence[Any] = field(default=(), compare=False, repr=False)
    stamp: str = field(default="", compare=False, repr=False)

    @property
    def key(self) -> Key:
        return self.frame, self.track

    @property
    def is_manual(self) -> bool:
        return self.origin == MANUAL


class Boxed(NamedTuple):
    """An object that has a box on a frame."""

    frame: int
    track: str
    category: str
    box: Box


class Listing(NamedTuple):
    """What a label file says of its frames."""

    names: Mapping[int, str] = {}  # of their files
    size: Size | None = None
    numbers: Sequence[int] | None = None  # if the file can hold no others
    length: int | None = None  # of the whole video
    is_counted: bool = False  # whether numbers are places in a folder, in an unknown order
    homes: tuple[str, ...] = ()  # other names that their folder or video may have


@dataclass(frozen=True, slots=True)
class Clip:
    masks: tuple[Mask, ...]
    ignored: tuple[Mask, ...] = ()
    boxes: tuple[Boxed, ...] = ()  # those that stand without a mask
    deleted: frozenset[Key] = frozenset()  # where a person took a mask away
    exits: frozenset[Key] = frozenset()  # from which a track is gone until its next keyframe
    name: str = ""
    listing: Listing = field(default=Listing())
    # The id and class under which a track stands in a file that cannot hold its own.
    aliases: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    is_linked: bool = False  # whether any ids were made up, for masks that came without
    native: Any = field(default=None, compare=False, repr=False)  # its place in the file

    def tracks(self) -> dict[str, list[Mask]]:
        """Each track's masks in order of time."""
        tracks = defaultdict(list)
        for mask in sorted(self.masks, key=lambda mask: mask.frame):
            tracks[mask.track].append(mask)
        return dict(tracks)

    def objects(self) -> list[Mask | Boxed]:
        return [*self.masks, *self.ignored, *self.boxes]

    def classes(self) -> dict[str, str]:
        """By track."""
        return {one.track: one.category for one in self.boxes} | {
            m.track: m.category for m in self.masks
        }

    def manual(self) -> "Clip":
        return replace(self, masks=tuple(mask for mask in self.masks if mask.is_manual))

    def renumbered(self, number: Callable[[int], int]) -> "Clip":
        return replace(
            self,
            masks=tuple(replace(mask, frame=number(mask.frame)) for mask in self.masks),
            ignored=tuple(replace(mask, frame=number(mask.frame)) for mask in self.ignored),
            boxes=tuple(one._replace(frame=number(one.frame)) for one in self.boxes),
            deleted=frozenset((number(frame), track) for frame, track in self.deleted),
            exits=frozenset((number(frame), track) for frame, track in self.exits),
        )

    def renamed(self, names: Mapping[str, tuple[str, str]]) -> "Clip":
        """With another id and class for each track in `names`."""
        if not names:
            return self

        def keys(some: frozenset[Key]) -> frozenset[Key]:
            return frozenset((frame, names.get(track, [track])[0]) for frame, track in some)

        def mask_of(mask: Mask) -> Mask:
            new = names.get(mask.track)
            return replace(mask, track=new[0], category=new[1] or mask.category) if new else mask

        def boxed(one: Boxed) -> Boxed:
            new = names.get(one.track)
            return one._replace(track=new[0], category=new[1] or one.category) if new else one

        return replace(
            self,
            masks=tuple(map(mask_of, self.masks)),
            boxes=tuple(map(boxed, self.boxes)),
            deleted=keys(self.deleted),
            exits=keys(self.exits),
        )


def by_frame(masks: Iterable[Mask]) -> dict[int, list[Mask]]:
    frames = defaultdict(list)
    for mask in masks:
        frames[mask.frame].append(mask)
    return dict(sorted(frames.items()))

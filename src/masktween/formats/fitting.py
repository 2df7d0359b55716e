"""Make clips fit a format, and say what it cannot hold."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

from masktween.errors import InputError
from masktween.formats import davis, mots_png, mots_text
from masktween.formats.catalog import FORMATS
from masktween.formats.document import Document
from masktween.labels import IGNORE, Clip, Mask, by_frame
from masktween.labels.rle import union
from masktween.labels.stacking import stacked

Aliases = dict[str, tuple[str, str]]  # by track: its id and class in the file
_KITTI = {name: number for number, name in mots_text.CLASSES.items()}
_IGNORE_CLASS, _MAX_CLASS = _KITTI[IGNORE], 64  # 16 bits hold no more thousands


def fitted(document: Document) -> tuple[Document, Counter[str]]:
    """With the ids that the file will have, and how many of what had to be left out."""
    kind, lost = FORMATS[document.format], Counter[str]()
    clips, serials = [], set[int]()
    for clip in document.clips:
        if document.native is None:
            clip = _shorn(clip, document.format, lost)
            clip = replace(clip, aliases=_aliases(clip, document.format, serials))
            clip = replace(clip, ignored=_regions(clip, document.format, serials))
        # Text can hold overlaps, though its tools refuse them: it keeps those that it came with.
        if kind.is_flat and (document.native is None or document.format != mots_text.NAME):
            clip = _flattened(clip, lost)
        if document.native is not None:  # which holds them already
            clip = replace(clip, boxes=())
        clips.append(clip.renamed(clip.aliases))
    return replace(document, clips=tuple(clips)), +lost


def is_mots(clip: Clip) -> bool:
    """Whether its ids are class x 1000 + instance."""
    return all(1000 <= (_number(mask.track) or 0) < 1000 * (_MAX_CLASS + 1) for mask in clip.masks)


def _shorn(clip: Clip, name: str, lost: Counter[str]) -> Clip:
    kind = FORMATS[name]
    masks, ignored = (
        tuple(
            replace(m, records=()) if m.records else m
            for m in own
            if kind.holds_empty or m.rle.area()
        )
        for own in (clip.masks, clip.ignored)
    )
    boxes = () if kind.is_flat else tuple(one for one in clip.boxes if one.track)
    lost["empty masks"] += len(clip.masks + clip.ignored) - len(masks + ignored)
    lost["boxes"] += len(clip.boxes) - len(boxes)
    if kind.ids != "text" and not kind.is_flat:
        lost["z_order values"] += sum(mask.layer != 0 for mask in masks)
    if kind.ids in ("mots", "bytes", "serial"):
        first = {mask.track: mask.category for mask in reversed(masks)}
        lost["changes of class within a track"] += sum(m.category != first[m.track] for m in masks)
        masks = tuple(
            m if m.category == first[m.track] else replace(m, category=first[m.track])
            for m in masks
        )
    listing = clip.listing._replace(
        size=clip.listing.size or (masks[0].rle.size if masks else None)
    )
    return replace(clip, masks=masks, ignored=ignored, boxes=boxes, listing=listing, native=None)


def _flattened(clip: Clip, lost: Counter[str]) -> Clip:
    """In front are drawn masks, then those of a higher `z_order`, and then the smaller."""
    kept: list[Mask] = []
    digests = {}
    for own in by_frame(clip.masks + clip.ignored).values():
        own.sort(key=lambda m: (not m.is_manual, m.category == IGNORE, -m.layer, m.rle.area()))
        for old, new in zip(own, stacked([], own), strict=True):
            if new is not old:
                whose = "drawn" if old.is_manual else "filled"
                lost[f"pixels of {whose} masks that lie behind others"] += (
                    old.rle.area() - new.rle.area()
                )
                digests[old.rle.digest()] = new.rle.digest()
            if new is old or new.rle.area():
                kept.append(new)
            else:
                lost["masks that lie wholly behind others"] += 1
    for at, mask in enumerate(kept if digests else ()):
        keyframes = tuple(digests.get(one, one) for one in mask.basis.keyframes)
        kept[at] = replace(mask, basis=mask.basis._replace(keyframes=keyframes))
    ignored = tuple(mask for mask in kept if mask.category == IGNORE)
    return replace(clip, masks=tuple(m for m in kept if m.category != IGNORE), ignored=ignored)


def _regions(clip: Clip, name: str, serials: set[int]) -> tuple[Mask, ...]:
    """Ignore regions, as one a frame and under the id that the format has for them."""
    ids = FORMATS[name].ids
    track = davis.VOID if ids == "bytes" else mots_text.IGNORE_ID
    if ids == "serial" and clip.ignored:
        track = _free(serials, count(track))
    regions = []
    for own in by_frame(clip.ignored).values():
        try:
            regions.append(replace(own[0], track=str(track), rle=union([mask.rle for mask in own])))
        except ValueError as error:
            raise InputError(
                f"{own[0].place}: the ignore regions of its frame differ in size"
            ) from error
    return tuple(regions)


def _aliases(clip: Clip, name: str, serials: set[int]) -> Aliases:
    classes = clip.classes()
    match FORMATS[name].ids:
        case "text":
            return {}
        case "mots":
            given = _mots_ids(classes, name)
        case "bytes":
            numbers = _numbers(classes, set(), range(1, davis.VOID), name)
            given = {track: (str(number), davis.CLASS) for track, number in numbers.items()}
        case ids:
            numbers = _numbers(
                classes, serials if ids == "serial" else set(), range(2**63 - 1), name
            )
            given = {track: (str(number), "") for track, number in numbers.items()}
    return {
        t: (new, own)
        for t, (new, own) in given.items()
        if (new, own or classes[t]) != (t, classes[t])
    }


def _mots_ids(classes: Mapping[str, str], name: str) -> Aliases:
    is_text, is_named = name == mots_text.NAME, name == mots_png.DATUMARO
    numbers = _class_numbers(classes, None if is_text else _MAX_CLASS)
    given: Aliases = {}
    for category, number in numbers.items():
        tracks = [track for track, own in classes.items() if own == category]
        called = (
            " ".join(category.split()) or str(number) if is_named else mots_text.class_name(number)
        )
        # Text has a column for the class, so an id of 1000 or more can stay whatever it is.
        kept = {t for t in tracks if is_text and 1000 <= (_number(t) or 0) != mots_text.IGNORE_ID}
        given |= {track: (track, called) for track in kept}
        taken = {int(t) for t in classes if is_text and (_number(t) or 0) >= 1000}
        allowed = range(1000 * number, 1000 * (number + 1))
        ids = _numbers([t for t in tracks if t not in kept], taken, allowed, name, 1000 * number)
        given |= {track: (str(own), called) for track, own in ids.items()}
    return given


def _class_numbers(classes: Mapping[str, str], most: int | None) -> dict[str, int]:
    """KITTI's own, a class that is a number, the thousands of a class's ids, or the lowest free."""
    numbers: dict[str, int] = {}
    taken = {0, _IGNORE_CLASS}
    wishes = [
        (category, _KITTI.get(category) or _number(category)) for category in classes.values()
    ]
    wishes += [(category, (_number(track) or 0) // 1000) for track, category in classes.items()]
    for category, wish in wishes:
        if wish and category not in numbers and wish not in taken and wish <= (most or wish):
            numbers[category] = _free(taken, iter([wish]))
    for category in sorted(set(classes.values()) - numbers.keys()):
        numbers[category] = _free(taken, count(1))
        if most and numbers[category] > most:
            raise InputError(f"16-bit PNGs hold {most - 1} classes; choose another --format")
    return numbers


def _numbers(
    tracks: Iterable[str], taken: set[int], allowed: range, name: str, base: int = 0
) -> dict[str, int]:
    """Each track's own number where that is allowed, also counted from `base`; else a free one."""
    waiting: Sequence[str] = list(tracks)
    numbers = {}
    for shift in (0, base):
        for track in waiting:
            own = _number(track)
            if (
                track not in numbers
                and own is not None
                and own + shift in allowed
                and own + shift not in taken
            ):
                numbers[track] = _free(taken, iter([own + shift]))
    spare = iter(allowed[1:] if allowed.start == base else allowed)
    try:
        return numbers | {track: _free(taken, spare) for track in waiting if track not in numbers}
    except StopIteration:
        raise InputError(
            f"{name} has ids for {len(allowed):,} objects{' of a class' * bool(base)} in a clip, "
            f"and there are {len(waiting):,}; choose another --format"
        ) from None


def _free(taken: set[int], choices: Iterator[int]) -> int:
    taken.add(number := next(one for one in choices if one not in taken))
    return number


def _number(text: str) -> int | None:
    is_plain = text.isascii() and text.isdecimal() and len(text) < 19 and text == str(int(text))
    return int(text) if is_plain else None

"""Which frames to fill, and from which keyframes."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise, product
from math import inf
from typing import NamedTuple

from masktween.errors import InputError
from masktween.filling.keyframes import Keyframes
from masktween.formats.frames import Frames
from masktween.labels import Box, Boxes, Clip, Key, Mask
from masktween.models.filler import Gap

Wanted = Mapping[Key, Box | None]


class Scope(NamedTuple):
    """What is asked for."""

    boxes: Boxes | None = None
    extend: int = 0
    unboxed: bool = False  # with boxes, also the frames that have none


def plan_gaps(
    clip: Clip, frames: Frames, scope: Scope, again: Wanted | None = None
) -> tuple[list[Gap], Counter[str]]:
    """The gaps in order of time, and how many of what had to be passed over.

    `clip` holds only keyframes. `again` is filled too, whatever the scope.
    """
    _check(clip, frames, scope)
    passed: Counter[str] = Counter()
    pictured = [mask for mask in clip.masks if mask.frame in frames]
    frameless = len(clip.masks) - len(pictured)
    passed["keyframes gave only their shape, as their frame is missing"] = frameless
    keyframes = Keyframes(clip)
    inner = [
        key for own in keyframes.tracks.values() for key in _reached(own, frames, scope.extend)
    ]
    boxed = _boxed(keyframes, scope.boxes or {}, frames, passed)
    is_open = scope.boxes is None or scope.unboxed
    wanted = {**dict.fromkeys(inner if is_open else ()), **(again or {}), **boxed}
    passed["frames left, as they have no box (--unboxed fills them)"] = sum(
        key not in wanted for key in inner
    )
    if is_open and not scope.extend:
        asked = {track for _, track in wanted}
        lone = (len(own) == 1 and track not in asked for track, own in keyframes.tracks.items())
        passed["tracks left, as they have one keyframe (see --extend)"] = sum(lone)
    groups: dict[tuple[tuple[Mask, ...], bool], dict[int, Box | None]] = defaultdict(dict)
    for key, box in sorted(wanted.items()):
        if key in clip.deleted:
            passed["masks left out, as a person deleted them (--fresh fills them)"] += 1
        elif sources := keyframes.sources(key, box is not None):
            groups[sources, key[0] > sources[0].frame][key[0]] = box
        else:
            passed["frames left, as the track is marked as outside"] += 1
    gaps = [
        Gap((near[0], near[1]) if len(near) == 2 else (near[0],), group)
        for (near, _), group in groups.items()
    ]
    for keyframe in pictured:
        _check_size(keyframe, keyframe.frame, frames)
    for gap in gaps:
        for keyframe, frame in product(gap.keyframes, gap.boxes):
            _check_size(keyframe, frame, frames)
    return gaps, +passed


def _check(clip: Clip, frames: Frames, scope: Scope) -> None:
    if not clip.masks:
        raise InputError("there are no keyframes to fill from")
    if scope.extend < 0:
        raise InputError("extend is a number of frames, and cannot be negative")
    if scope.extend and scope.boxes is not None and not scope.unboxed:
        raise InputError("with boxes exactly the boxed frames are filled; extend needs unboxed")
    _check_numbering("keyframes", (mask.frame for mask in clip.masks), frames)
    _check_numbering("boxes", (frame for frame, _ in scope.boxes or ()), frames)


def _reached(keyframes: list[Mask], frames: Frames, reach: int) -> Iterator[Key]:
    """Between a track's keyframes, and within `reach` of its ends.

    An empty keyframe says that the object is out of sight there, and so makes two more ends.
    """
    for first, last in pairwise([None, *keyframes, None]):
        shown = [mask for mask in (first, last) if mask and mask.rle.area()]
        start, stop = first.frame if first else -inf, last.frame if last else inf
        if len(shown) == 1:
            start, stop = (
                max(start, shown[0].frame - reach - 1),
                min(stop, shown[0].frame + reach + 1),
            )
        inner = frames.numbers[
            bisect_right(frames.numbers, start) : bisect_left(frames.numbers, stop) if shown else 0
        ]
        yield from ((frame, keyframes[0].track) for frame in inner)


def _boxed(keyframes: Keyframes, boxes: Boxes, frames: Frames, passed: Counter[str]) -> Boxes:
    drawn = {mask.key for masks in keyframes.tracks.values() for mask in masks}
    wanted = {key: box for key, box in boxes.items() if key not in drawn}
    if wanted and not any(track in keyframes.tracks for _, track in boxes):
        raise InputError(
            f"no box has the id of a keyframe: boxes have ids such as {next(iter(wanted))[1]}, "
            f"keyframes such as {next(iter(keyframes.tracks))}"
        )
    usable = {}
    for key, box in wanted.items():
        if key[0] not in frames:
            passed["boxes left, as their frame is missing"] += 1
        elif not keyframes.sources(key, True):
            passed["boxes left, as their track has no keyframe"] += 1
        elif not (visible := box.inside(*frames.size(key[0]))):
            passed["boxes left, as they lie outside the frame"] += 1
        else:
            usable[key] = visible
    return usable


def _check_numbering(what: str, numbers: Iterable[int], frames: Frames) -> None:
    used = set(numbers)
    if used and not any(number in frames for number in used):
        raise InputError(
            f"none of the {what} has a frame: they count from {min(used)} to {max(used)}, "
            f"the frames from {frames.numbers[0]} to {frames.numbers[-1]}"
        )


def _check_size(keyframe: Mask, frame: int, frames: Frames) -> None:
    height, width = frames.size(frame)
    if keyframe.rle.size != (height, width):
        turned = keyframe.rle.size == (width, height)
        raise InputError(
            f"{frames.name(frame)} is {width}x{height}, but the mask of id {keyframe.track} in "
            f"frame {keyframe.frame} is {keyframe.rle.width}x{keyframe.rle.height}"
            + ("; one of them has been rotated" if turned else "")
        )

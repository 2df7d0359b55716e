"""Which frames to fill, and from which keyframes."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from math import inf

from masktween.errors import InputError
from masktween.formats.frames import Frames
from masktween.labels import Box, Boxes, Clip, Mask
from masktween.models.filler import Gap


def plan_gaps(
    clip: Clip, frames: Frames, boxes: Boxes | None, extend: int = 0
) -> tuple[list[Gap], Counter[str]]:
    """The gaps in order of time, and how many of what had to be passed over."""
    if not clip.masks:
        raise InputError("there are no keyframes to fill from")
    if extend < 0:
        raise InputError("extend is a number of frames, and cannot be negative")
    if extend and boxes is not None:
        raise InputError("with boxes exactly the boxed frames are filled; give boxes or extend")
    _check_numbering("keyframes", (mask.frame for mask in clip.masks), frames)
    passed: Counter[str] = Counter()
    pictured = [mask for mask in clip.masks if mask.frame in frames]
    frameless = len(clip.masks) - len(pictured)
    passed["keyframes gave only their shape, as their frame is missing"] = frameless
    tracks = clip.tracks()
    if boxes is None:
        gaps = [gap for keyframes in tracks.values() for gap in _between(keyframes, frames)]
        gaps += [gap for masks in tracks.values() for gap in _beyond(masks, frames, extend)]
    else:
        _check_numbering("boxes", (frame for frame, _ in boxes), frames)
        drawn = {mask.key for mask in clip.masks}
        wanted = {key: box for key, box in boxes.items() if key not in drawn}
        gaps = _boxed(tracks, wanted, frames, passed)
    for keyframe in pictured:
        _check_size(keyframe, keyframe.frame, frames)
    for gap in gaps:
        for keyframe, frame in product(gap.keyframes, gap.boxes):
            _check_size(keyframe, frame, frames)
    return sorted(gaps, key=lambda gap: min(gap.boxes)), +passed


def _between(keyframes: list[Mask], frames: Frames) -> Iterator[Gap]:
    for first, last in pairwise(keyframes):
        inner = _numbers_between(frames, first.frame, last.frame)
        # An empty keyframe says that the object is out of sight there.
        if inner and first.rle.area() and last.rle.area():
            yield Gap((first, last), dict.fromkeys(inner))


def _beyond(keyframes: list[Mask], frames: Frames, reach: int) -> Iterator[Gap]:
    """Outward from a track's ends, and towards its empty keyframes."""
    for first, last in pairwise([None, *keyframes, None] if reach else []):
        shown = [mask for mask in (first, last) if mask and mask.rle.area()]
        if len(shown) == 1:
            start = max(first.frame if first else -inf, shown[0].frame - reach - 1)
            stop = min(last.frame if last else inf, shown[0].frame + reach + 1)
            if inner := _numbers_between(frames, start, stop):
                yield Gap((shown[0],), dict.fromkeys(inner))


def _numbers_between(frames: Frames, start: float, stop: float) -> list[int]:
    numbers = frames.numbers
    return numbers[bisect_right(numbers, start) : bisect_left(numbers, stop)]


def _boxed(
    tracks: dict[str, list[Mask]], boxes: Boxes, frames: Frames, passed: Counter[str]
) -> list[Gap]:
    shown = {track: [mask for mask in masks if mask.rle.area()] for track, masks in tracks.items()}
    if boxes and not any(track in tracks for _, track in boxes):
        raise InputError(
            f"no box has the id of a keyframe: boxes have ids such as {next(iter(boxes))[1]}, "
            f"keyframes such as {next(iter(tracks))}"
        )
    groups: dict[tuple[str, int], dict[int, Box | None]] = defaultdict(dict)
    for (frame, track), box in sorted(boxes.items()):
        if frame not in frames:
            passed["boxes left, as their frame is missing"] += 1
        elif not shown.get(track):
            passed["boxes left, as their track has no keyframe"] += 1
        elif not (visible := box.inside(*frames.size(frame))):
            passed["boxes left, as they lie outside the frame"] += 1
        else:
            later = bisect_left(shown[track], frame, key=lambda mask: mask.frame)
            groups[track, later][frame] = visible
    gaps = []
    for (track, later), group in groups.items():
        near = shown[track][max(later - 1, 0) : later + 1]
        gaps.append(Gap((near[0], near[1]) if len(near) == 2 else (near[0],), group))
    return gaps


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

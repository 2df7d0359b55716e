"""Which frame a label's number means."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from masktween.errors import InputError
from masktween.formats import naming
from masktween.formats.frames import Frames
from masktween.labels import Clip

Order = Literal["text", "number"]


@dataclass(frozen=True)
class Numbering:
    """Label n is on frame n x `scale` + `offset`, or on the nth file in the given `order`.

    Giving any of them also says that the numbers are right, however wrong they look.
    """

    offset: int | None = None
    scale: float | None = None
    order: Order | None = None

    def __post_init__(self) -> None:
        if self.scale is not None and not 0.01 <= self.scale <= 1000:
            raise InputError("scale must be from 0.01 to 1000")
        if abs(self.offset or 0) > 10**12:
            raise InputError("offset is a number of frames, and at most 10^12")
        if self.order not in (None, "text", "number"):
            raise InputError("order is text or number")
        if self.order and (self.offset is not None or self.scale is not None):
            raise InputError("give either order, or offset and scale")


class Aligned(NamedTuple):
    """Labels and frames under the same numbers, which rise with time."""

    clip: Clip
    frames: Frames
    times: Mapping[int, int]  # by the labels' own number, where that does not rise with time

    def as_labelled(self, clip: Clip) -> Clip:
        numbers = {time: number for number, time in self.times.items()}
        return clip.renumbered(lambda time: numbers.get(time, time)) if numbers else clip


def aligned(clip: Clip, frames: Frames, numbering: Numbering) -> Aligned:
    allowed, times = clip.listing.numbers, {}
    if numbering.order:
        slots: Sequence[int] = range(len(frames.numbers)) if allowed is None else allowed
        numbers = dict(zip(slots, frames.numbers, strict=False))
        if numbering.order == "text":
            place = {frame: number for number, frame in numbers.items()}
            pairs = zip(numbers, _in_text_order(frames), strict=False)
            times = {number: place[frame] for number, frame in pairs if frame in place}
            clip = clip.renumbered(lambda number: times.get(number, number))
    elif numbering != Numbering():
        scale, offset = numbering.scale or 1.0, numbering.offset or 0
        numbers = {
            number: frame
            for frame in frames.numbers
            for number in range(*(math.ceil((frame - offset + s) / scale) for s in (-0.5, 0.5)))
            if number >= 0
        }
    else:
        check_numbering(clip, frames)
        numbers = {number: number for number in frames.numbers}
    known = allowed if isinstance(allowed, range) else set(allowed or ())
    own = frames.renumbered({n: f for n, f in numbers.items() if allowed is None or n in known})
    if not own.numbers or (clip.masks and not any(mask.frame in own for mask in clip.masks)):
        raise _mismatch(clip, frames, "none of the labels has a frame")
    return Aligned(_described(clip, own), own, times)


def _described(clip: Clip, frames: Frames) -> Clip:
    """With the names and the size of its frames, for the formats that list those."""
    name = naming.namer(clip.listing.names, "")
    files = {n: path.name for n, path in frames.files().items() if naming.number_in(path.name) == n}
    names = {n: own for n in frames.numbers if (own := _completed(name(n), files.get(n)))}
    size = clip.listing.size or frames.size(frames.numbers[0])
    return replace(
        clip, listing=clip.listing._replace(names={**clip.listing.names, **names}, size=size)
    )


def _completed(listed: str, file: str | None) -> str:
    """The labels' own way of naming frames stands; the file gives its true suffix."""
    if not listed or not file or naming.stem(listed) != naming.stem(file):
        return listed or file or ""
    return listed.removesuffix(naming.base(listed)) + file


def _in_text_order(frames: Frames) -> list[int]:
    files = frames.files()
    return sorted(files, key=lambda number: files[number].name) or frames.numbers


class MisnumberedError(InputError):
    """Its arguments are the cause, and how `fill`'s options mend it."""

    def __str__(self) -> str:
        return "; ".join(self.args)


def check_numbering(clip: Clip, frames: Frames) -> None:
    """Refuse labels that seem to be counted otherwise than the frames are."""
    listing, labelled = clip.listing, [mask.frame for mask in clip.masks]
    first, last = frames.numbers[0], frames.numbers[-1]
    if not labelled:
        return
    if listing.is_counted and _in_text_order(frames) != frames.numbers:
        raise MisnumberedError(
            f"{clip.name}: CVAT counts a folder's files in text order unless told otherwise, which "
            "here is not the order of their numbers",
            "say which the task has, with --order text or --order number",
        )
    step = listing.numbers.step if isinstance(listing.numbers, range) else 1
    if listing.length and abs(last + 1 - listing.length) >= step:
        raise _mismatch(clip, frames, f"the labels are of a video of {listing.length:,} frames")
    is_ahead = first == 0 < min(labelled) and max(labelled) == last + 1
    is_behind = first == 1 and min(labelled) == 0 and max(labelled) < last
    if is_ahead or is_behind:
        raise _mismatch(
            clip, frames, f"the labels seem to count from {int(is_ahead)}", -1 if is_ahead else 1
        )
    if frames.video and max(labelled) > last:
        raise _mismatch(clip, frames, "the labels go on after the video ends")


def _mismatch(clip: Clip, frames: Frames, cause: str, offset: int | None = None) -> InputError:
    labelled = [mask.frame for mask in clip.masks] or [0]
    remedy = (
        f"--offset {offset} mends that"
        if offset
        else "map them with --offset, --scale (for another frame rate) or --order"
    )
    return MisnumberedError(
        f"{clip.name}: {cause}: the labels count from {min(labelled)} to {max(labelled)}, "
        f"the frames from {frames.numbers[0]} to {frames.numbers[-1]}",
        f"{remedy}, and --offset 0 takes them as they are",
    )

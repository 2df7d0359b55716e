"""Plan the gaps, run a model over them in batches, and settle overlaps."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from masktween.filling.keyframes import Keyframes
from masktween.filling.overlaps import Nesting, settle
from masktween.filling.plan import Scope, plan_gaps
from masktween.formats.frames import Frames
from masktween.labels import Basis, Box, Boxes, Clip, Key, Mask, Rle, by_frame
from masktween.models.filler import Filler, Gap

_GAPS_A_BATCH = 128
Refill = Literal["edited", "all", "none"]  # which masks of an earlier fill are made again


@dataclass(frozen=True)
class Filling:
    keyframes: Clip
    filled: tuple[Mask, ...]
    passed_over: dict[str, int]  # how many, by what and why
    kept: tuple[Mask, ...] = ()  # of an earlier fill

    @property
    def clip(self) -> Clip:
        """The keyframes as they came, and all the filled masks."""
        return replace(self.keyframes, masks=self.keyframes.masks + self.kept + self.filled)

    def with_clips(self, change: Callable[[Clip], Clip]) -> "Filling":
        filled, kept = (change(Clip(masks)).masks for masks in (self.filled, self.kept))
        return Filling(change(self.keyframes), filled, self.passed_over, kept)


def fill_clip(
    filler: Filler,
    frames: Frames,
    clip: Clip,
    boxes: Boxes | None,
    extend: int = 0,
    *,
    unboxed: bool = False,
    refill: Refill = "edited",
) -> Filling:
    """Only manual masks are keyframes. An earlier fill's masks stay while their keyframes do."""
    drawn = clip.manual()
    drawn = replace(drawn, deleted=frozenset()) if refill == "all" else drawn
    keyframes = Keyframes(drawn)
    earlier = {mask.key: mask for mask in clip.masks if not mask.is_manual}
    outdated = dict(_outdated(earlier, keyframes, boxes or {}, frames, refill == "all"))
    again = outdated if refill == "edited" else {}
    kept = {key: mask for key, mask in earlier.items() if refill == "none" or key not in outdated}
    gaps, passed = plan_gaps(drawn, frames, Scope(boxes, extend, unboxed), again)
    # A gap is always walked whole, so that a frame's mask does not depend on which others exist.
    wanted = {(f, gap.keyframes[0].track) for gap in gaps for f in gap.boxes} - kept.keys()
    gaps = [gap for gap in gaps if any((f, gap.keyframes[0].track) in wanted for f in gap.boxes)]
    guessed = by_frame(mask for mask in _guessed(filler, frames, gaps) if mask.key in wanted)

    fixed = by_frame(drawn.masks + drawn.ignored)
    nesting, old = Nesting(keyframes.tracks), by_frame(kept.values())
    stayed: list[Mask] = []
    filled: list[Mask] = []
    for frame in sorted(old.keys() | guessed.keys()):
        front, own = fixed.get(frame, []), old.get(frame, [])
        if front and refill != "none":  # a mask that a person has drawn since takes its pixels
            own = [
                cut for m in own for cut in ([m] if m.is_accepted else settle(front, [m], nesting))
            ]
        stayed += own
        filled += settle([*front, *own], guessed.get(frame, []), nesting)
    passed["masks left out, as the object is hidden there"] = len(wanted) - len(filled)
    if refill == "none":
        passed["masks next to an edit left, as an addition cannot replace them"] = len(outdated)
    return Filling(drawn, tuple(filled), dict(+passed), tuple(stayed))


def _outdated(
    earlier: dict[Key, Mask], keyframes: Keyframes, boxes: Boxes, frames: Frames, is_all: bool
) -> Iterator[tuple[Key, Box | None]]:
    """The earlier masks that can and should be filled again, each with its box."""
    for key, mask in earlier.items():
        if mask.is_accepted or mask.track not in keyframes.tracks or mask.frame not in frames:
            continue
        box = (key in boxes and boxes[key].inside(*mask.rle.size)) or mask.basis.box
        if is_all or keyframes.basis(key, box) != mask.basis:
            yield key, box


def _guessed(filler: Filler, frames: Frames, gaps: Sequence[Gap]) -> Iterator[Mask]:
    for start in range(0, len(gaps), _GAPS_A_BATCH):
        batch = gaps[start : start + _GAPS_A_BATCH]
        digests = {gap: tuple(mask.rle.digest() for mask in gap.keyframes) for gap in batch}
        for gap, frame, patch, confidence in filler.fill(batch, frames):
            if patch is not None:
                like = gap.keyframes[0]
                own = frame, like.track, like.category, Rle.from_patch(patch, *like.rle.size)
                basis = Basis(digests[gap], gap.boxes[frame])
                yield Mask(*own, filler.name, confidence, basis, layer=like.layer)

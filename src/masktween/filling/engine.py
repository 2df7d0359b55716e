"""Plan the gaps, run a model over them in batches, and settle overlaps."""

from collections import defaultdict
from dataclasses import dataclass, replace

from masktween.filling.overlaps import settle
from masktween.filling.plan import plan_gaps
from masktween.formats.frames import Frames
from masktween.labels import Boxes, Clip, Mask, Rle
from masktween.models.filler import Filler

_GAPS_A_BATCH = 128


@dataclass(frozen=True)
class Filling:
    keyframes: Clip
    filled: tuple[Mask, ...]
    passed_over: dict[str, int]  # how many, by what and why

    @property
    def clip(self) -> Clip:
        """The keyframes as they came, and the filled masks."""
        return replace(self.keyframes, masks=self.keyframes.masks + self.filled)


def fill_clip(
    filler: Filler, frames: Frames, keyframes: Clip, boxes: Boxes | None, extend: int = 0
) -> Filling:
    gaps, passed = plan_gaps(keyframes, frames, boxes, extend)
    guessed: dict[int, list[Mask]] = defaultdict(list)
    for start in range(0, len(gaps), _GAPS_A_BATCH):
        for gap, frame, patch, confidence in filler.fill(
            gaps[start : start + _GAPS_A_BATCH], frames
        ):
            if patch is not None:
                like = gap.keyframes[0]
                rle = Rle.from_patch(patch, *like.rle.size)
                guessed[frame].append(
                    Mask(frame, like.track, like.category, rle, filler.name, confidence)
                )
    drawn: dict[int, list[Mask]] = defaultdict(list)
    for mask in keyframes.masks + keyframes.ignored:
        drawn[mask.frame].append(mask)
    filled = [mask for frame in sorted(guessed) for mask in settle(drawn[frame], guessed[frame])]
    wanted = sum(len(gap.boxes) for gap in gaps)
    passed["masks left out, as the object is hidden there"] = wanted - len(filled)
    return Filling(keyframes, tuple(filled), dict(+passed))

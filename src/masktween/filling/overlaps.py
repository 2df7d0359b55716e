"""Give each pixel of a frame to one mask, unless a person has drawn two tracks over each other."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence

from masktween.labels import Mask
from masktween.labels.rle import covered
from masktween.labels.stacking import Sharing, stacked

_ON_PURPOSE = 0.1  # of the smaller mask; outlines that people draw side by side overlap less


def settle(
    fixed: Sequence[Mask], filled: Sequence[Mask], may_share: Sharing | None = None
) -> Iterator[Mask]:
    """The filled masks of one frame, less the pixels of fixed masks and of surer filled ones.

    A mask that keeps no pixel is left out.
    """
    surest = sorted(filled, key=lambda mask: (-mask.confidence, mask.track))
    return (mask for mask in stacked(fixed, surest, may_share) if mask.rle.area())


class Nesting:
    """Whether two masks' tracks overlap on the nearest keyframes that they share."""

    def __init__(self, tracks: Mapping[str, Sequence[Mask]]) -> None:
        self._drawn = {track: {m.frame: m.rle for m in masks} for track, masks in tracks.items()}
        self._shared: dict[tuple[str, str], list[int]] = {}

    def __call__(self, one: Mask, other: Mask) -> bool:
        ours, theirs = (self._drawn.get(mask.track, {}) for mask in (one, other))
        if (pair := (one.track, other.track)) not in self._shared:
            self._shared[pair] = sorted(ours.keys() & theirs.keys()) if ours is not theirs else []
        later = bisect_left(self._shared[pair], one.frame)
        for frame in self._shared[pair][max(later - 1, 0) : later + 1]:
            shares = covered(both := [ours[frame], theirs[frame]], both)
            if max(shares[0, 1], shares[1, 0]) >= _ON_PURPOSE:
                return True
        return False

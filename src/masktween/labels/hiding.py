"""Turn full labels into a filling task with a known answer."""

from typing import NamedTuple

from masktween.labels.clip import Boxes, Clip, Mask


class Task(NamedTuple):
    keyframes: Clip
    hidden: tuple[Mask, ...]

    @property
    def boxes(self) -> Boxes:
        return {mask.key: mask.rle.box() for mask in self.hidden}


def hide(clip: Clip, every: int, *, by_number: bool = False) -> Task:
    """Keep one labelled frame in `every`, and each track wherever it enters or leaves.

    `by_number` counts the frames that have no labels too.
    """
    labelled = sorted({mask.frame for mask in clip.masks})
    ranks = {frame: frame if by_number else rank for rank, frame in enumerate(labelled)}
    present = {(ranks[mask.frame], mask.track) for mask in clip.masks}
    kept: list[Mask] = []
    hidden: list[Mask] = []
    for mask in clip.masks:
        rank = ranks[mask.frame]
        inner = {(rank - 1, mask.track), (rank + 1, mask.track)} <= present
        (hidden if inner and rank % every else kept).append(mask)
    return Task(Clip(tuple(kept)), tuple(hidden))


def hide_by_track(clip: Clip, every: int) -> Task:
    """Keep one in `every` of each track's masks, and its last."""
    inner = (enumerate(masks[:-1]) for masks in clip.tracks().values())
    hidden = {mask.key: mask for own in inner for rank, mask in own if rank % every}
    kept = tuple(mask for mask in clip.masks if mask.key not in hidden)
    return Task(Clip(kept), tuple(hidden.values()))

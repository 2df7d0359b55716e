"""Which keyframes a frame of a track is filled from."""

from bisect import bisect_left, bisect_right
from collections import defaultdict

from masktween.labels import Basis, Box, Clip, Key, Mask


class Keyframes:
    def __init__(self, clip: Clip) -> None:
        self.tracks = clip.tracks()
        self._shown = {t: [m for m in masks if m.rle.area()] for t, masks in self.tracks.items()}
        self._exits: dict[str, list[int]] = defaultdict(list)
        for frame, track in sorted(clip.exits):
            self._exits[track].append(frame)

    def sources(self, key: Key, is_boxed: bool) -> tuple[Mask, ...]:
        """The nearest on each side. Without a box, none beyond a sign that the object is gone."""
        frame, track = key
        masks = (self._shown if is_boxed else self.tracks).get(track, [])
        later = bisect_left(masks, frame, key=lambda mask: mask.frame)
        near = masks[max(later - 1, 0) : later + 1]
        if is_boxed:
            return tuple(near)
        exits = self._exits.get(track, [])
        since = bisect_right(exits, masks[later - 1].frame if later else -1)
        gone = exits[since] if since < len(exits) else None
        if gone is not None and gone <= frame:
            return ()
        return tuple(m for m in near if m.rle.area() and (gone is None or m.frame < gone))

    def basis(self, key: Key, box: Box | None) -> Basis:
        return Basis(tuple(mask.rle.digest() for mask in self.sources(key, box is not None)), box)

"""A video with the masks drawn in: white outlines for drawn ones, coloured for filled ones."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from masktween.datasets.alignment import Aligned
from masktween.labels import Mask, Pixels, by_frame
from masktween.reports.review.pictures import colour_of, resized, shown_frames, within

_LONGEST, _RATE, _TINT = 1920, 10, 0.35


def write_overlay(clips: Sequence[Aligned], path: Path) -> None:
    """Clips follow one another, in the first one's size and at its rate."""
    first = clips[0].frames
    height, width = (side + side % 2 for side in within(first.size(first.numbers[0]), _LONGEST))
    rate = first.video.rate.limit_denominator(1001) if first.video else Fraction(_RATE)
    with path.open("wb") as file, av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("libx264", rate, {"preset": "veryfast", "crf": "20"})
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.pix_fmt = width, height, "yuv420p"
        for ready in clips:
            masks = by_frame(ready.clip.masks)
            ranks = {track: rank for rank, track in enumerate(ready.clip.tracks())}
            for frame in shown_frames(ready):
                picture = ready.frames.read(frame).copy()
                for mask in masks.get(frame, ()):
                    _draw(picture, mask, colour_of(ranks[mask.track]))
                shown = av.VideoFrame.from_ndarray(
                    resized(picture, (height, width)), format="rgb24"
                )
                container.mux(stream.encode(shown))
            ready.frames.forget()
        container.mux(stream.encode())


def _draw(picture: Pixels, mask: Mask, colour: tuple[int, ...]) -> None:
    patch = mask.rle.patch()
    if not patch.pixels.size:
        return
    place = picture[patch.window.slices(0, 0)]
    place[patch.pixels] = (1 - _TINT) * place[patch.pixels] + _TINT * np.array(colour)
    outlines, _ = cv2.findContours(
        patch.pixels.view(np.uint8),
        cv2.RETR_LIST,
        cv2.CHAIN_APPROX_SIMPLE,
        offset=(patch.left, patch.top),
    )
    thickness = 1 + max(picture.shape) // 1000
    cv2.drawContours(
        picture, outlines, -1, (255, 255, 255) if mask.is_manual else colour, thickness
    )

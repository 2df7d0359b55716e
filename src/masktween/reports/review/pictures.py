"""The frames and colours that the page and the video share."""

import colorsys
from bisect import bisect_left, bisect_right

import cv2

from masktween.datasets.alignment import Aligned
from masktween.labels import Pixels, Size

_GOLDEN = 0.618034  # of a turn of hue between tracks, which keeps neighbours apart


def shown_frames(ready: Aligned) -> list[int]:
    """From the first frame with a mask to the last."""
    labelled, numbers = [mask.frame for mask in ready.clip.masks], ready.frames.numbers
    return numbers[bisect_left(numbers, min(labelled)) : bisect_right(numbers, max(labelled))]


def colour_of(rank: int) -> tuple[int, ...]:
    return tuple(
        round(255 * one) for one in colorsys.hsv_to_rgb((0.3 + rank * _GOLDEN) % 1, 0.75, 1)
    )


def within(size: Size, longest: int) -> Size:
    scale = min(longest / max(size), 1)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def resized(picture: Pixels, size: Size) -> Pixels:
    if picture.shape[:2] == size:
        return picture
    return cv2.resize(picture, size[::-1], interpolation=cv2.INTER_AREA)

"""Take the blends of anti-aliasing and the noise of JPEG out of a picture of flat colours."""

import cv2
import numpy as np

from masktween.labels import Pixels

SAME = 36  # colours of a soft picture that differ by less in every channel are one
_FLAT = 24  # the most that neighbours differ by inside a region
_BLENDED = 0.25  # the share of thin colours' pixels that lie between their neighbours, if soft
_NOISE, _SPECK = 64, 16  # how far JPEG moves a colour at an edge, and for how many pixels
_MAX_COLOURS, _MAX_STRAYS = 128, 0.1  # past these it is no mask at all
_BLOCK, _NEAR = np.ones((3, 3), np.uint8), np.ones((9, 9), np.uint8)
_PHOTOGRAPH = "it looks like a photograph, not a mask of flat colours"


def packed(colours: Pixels) -> Pixels:
    """(..., 3) bytes -> (...) integers 0xBBGGRR."""
    return np.pad(colours, [(0, 0)] * (colours.ndim - 1) + [(0, 1)]).view("<i4")[..., 0]


def is_soft(picture: Pixels, values: Pixels) -> bool:
    """Whether the colours that fill no 3x3 block are mostly steps from one colour to another."""
    low, high = cv2.erode(picture, _BLOCK), cv2.dilate(picture, _BLOCK)
    between, uneven = cv2.min(picture - low, high - picture), high - low
    if not between.any():
        return False
    on_edge = np.atleast_3d(uneven).any(axis=2)
    thin = on_edge & ~np.isin(values, np.unique(values[~on_edge]))
    return bool(thin.any() and np.atleast_3d(between)[thin].any(axis=1).mean() >= _BLENDED)


def hardened(picture: Pixels) -> Pixels:
    """Each pixel in the colour of the region that it belongs to; ValueError for a photograph.

    A blend of two colours may equal a third, so a pixel goes to a region near it if it can.
    """
    colours = np.atleast_3d(picture).astype(np.int16)
    spread = np.atleast_3d(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, _BLOCK)).max(axis=2)
    cores = _cores(colours, spread <= _FLAT)
    nears = [cv2.dilate(region.view(np.uint8), _NEAR) > 0 for _, region in cores]
    low, high = np.full_like(colours, 255), np.zeros_like(colours)
    for (core, _), near in zip(cores, nears, strict=True):
        low[near], high[near] = np.minimum(low[near], core), np.maximum(high[near], core)
    is_blend = ((colours > low - _NOISE) & (colours < high + _NOISE)).all(axis=2)
    best, hard = np.full(spread.shape, np.inf), np.zeros_like(colours)
    for (core, _), near in zip(cores, nears, strict=True):
        cost = np.linalg.norm((colours - core).astype(np.float32), axis=2)
        cost[is_blend & ~near] = np.inf
        hard[cost < best], best = core, np.minimum(best, cost)
    if (abs(hard - colours).max(axis=2) > _FLAT // 2)[
        spread <= _FLAT
    ].sum() > _MAX_STRAYS * spread.size:
        raise ValueError(_PHOTOGRAPH)
    return hard.astype(np.uint8).reshape(picture.shape)


def _cores(colours: Pixels, flat: Pixels) -> list[tuple[Pixels, Pixels]]:
    """Black, and then the commonest colours of the flat regions, each with where it is flat."""
    cores: list[tuple[Pixels, Pixels]] = []
    core, left = np.zeros(colours.shape[2], np.int16), flat.copy()
    for _ in range(_MAX_COLOURS):
        region = left & (abs(colours - core).max(axis=2) < SAME)
        left &= ~region
        is_noise = region.sum() < _SPECK and any(
            abs(core - old).max() < 2 * SAME for old, _ in cores
        )
        cores += [] if is_noise else [(core, region)]
        if not left.any():
            if len(cores) > 1 or colours.max() < 2 * SAME:
                return cores
            left = colours.sum(axis=2) == colours.sum(axis=2).max()  # an object with no inside
        rest = colours[left]
        _, places, counts = np.unique(
            rest @ 256 ** np.arange(rest.shape[1]), return_index=True, return_counts=True
        )
        core = rest[places[counts.argmax()]]
    raise ValueError(_PHOTOGRAPH)

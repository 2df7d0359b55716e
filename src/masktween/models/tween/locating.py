"""Where to look for an object that has no box."""

from collections.abc import Sequence

import cv2
import numpy as np

from masktween.labels import Box, Pixels
from masktween.models.tween.evidence import ALIGNED, ZOOM, Evidence
from masktween.models.tween.views import Shot, View

_NEAR = 8  # frames; between shots so close, a search strays to a look-alike more than it helps
_SIDE = 20  # cells across the object
_CONTEXT, _CONTEXT_WEIGHT = 4, 0.3  # cells round it that are matched too, and how much they count
_REACH, _BLIND_REACH = 16, 44  # how many it may be off by, where its pace is known and where not
_STRAY_COST = 1.3  # of being off by the whole reach, in logarithms of the mismatch
_ZOOM_A_FRAME = 0.25  # at most, as a logarithm
_NOISE = 30.0  # squared difference of colour that a true match has anyway


def expected_box(frame: int, shots: Sequence[Shot]) -> Box:
    """Between two shots, at a steady pace in depth; beyond them, at a steady pace in the frame."""
    first, last = shots[0], shots[-1]
    if first is last:
        return first.patch.box
    share = (frame - first.frame) / (last.frame - first.frame)
    start, end = first.patch.box, last.patch.box
    if 0 < share < 1:
        # Depth changes both sides alike, and slowly; the rest is occlusion or the frame's edge.
        most = _ZOOM_A_FRAME * (last.frame - first.frame)
        changes = np.log([start.w / end.w, start.h / end.h]).clip(-most, most)
        weight = share * float(np.exp(np.median([0, *changes])))
        return start.towards(end, weight / (weight + 1 - share))
    near, ahead = start if share < 0 else end, start.towards(end, share)
    x, y = ahead.x + (ahead.w - near.w) / 2, ahead.y + (ahead.h - near.h) / 2
    return Box(x, y, near.w, near.h)


def located(frame: int, image: Pixels, shots: Sequence[Shot]) -> Box:
    """The expected box, shifted to where the picture is most like the object in any shot."""
    expected = expected_box(frame, shots)
    if shots[0].frame < frame < shots[-1].frame <= shots[0].frame + _NEAR:
        return expected
    reach = _REACH if len(shots) > 1 else _BLIND_REACH
    side = _SIDE + 2 * (reach + _CONTEXT)
    wide = View.around(expected, side, side / _SIDE)
    picture = wide.picture(image).astype(np.float32)
    mismatches = [_mismatches(picture, s, s.image) for s in shots if s.image is not None]
    if not mismatches:
        return expected
    stray = _STRAY_COST * np.linspace(-1, 1, 2 * reach + 1) ** 2
    cost = np.log(np.min(mismatches, axis=0).clip(0) + _NOISE) + np.add.outer(stray, stray)
    down, across = (np.array(np.unravel_index(cost.argmin(), cost.shape)) - reach) / _SIDE
    return expected._replace(x=expected.x + across * expected.w, y=expected.y + down * expected.h)


def _mismatches(picture: Pixels, shot: Shot, image: Pixels) -> Pixels:
    view = View.around(shot.patch.box, _SIDE + 2 * _CONTEXT, 1 + 2 * _CONTEXT / _SIDE)
    weights = shot.mask(view).astype(np.float32) / 255 + _CONTEXT_WEIGHT
    template = view.picture(image).astype(np.float32)
    sums = cv2.matchTemplate(picture, template, cv2.TM_SQDIFF, mask=weights)
    mean: Pixels = sums / (3 * np.square(weights).sum())
    return mean


def realigned(evidence: Evidence, inside: Pixels, own: Box) -> Box:
    """The box that lays the references' bulk on that of the cells `inside`, and holds `own`.

    The mask's own box would shrink whenever a look misses a string or a tail.
    """
    known, side = evidence.planes[..., ALIGNED].sum(axis=-1), evidence.view.width
    box_ends = (side - 1) / 2 + np.array([-0.5, 0.5]) * side / ZOOM
    ends = []
    for axis, line in enumerate(evidence.view.matrix[:2]):
        middle, spread = _bulk(inside.sum(axis=axis))
        known_middle, known_spread = _bulk(known.sum(axis=axis))
        cells = middle + (box_ends - known_middle) * spread / known_spread
        start, stop = line[axis] * cells + line[2] + 0.5
        ends.append((min(start, own[axis]), max(stop, own[axis] + own[axis + 2])))
    (left, right), (top, bottom) = ends
    box = Box(left, top, right - left, bottom - top)
    return box.inside(*evidence.target.image.shape[:2]) or own


def _bulk(profile: Pixels) -> tuple[float, float]:
    """Its middle, and its mean distance from that."""
    weights, places = profile + 1e-9, np.arange(len(profile))
    middle = np.average(places, weights=weights)
    return middle, np.average(abs(places - middle), weights=weights) + 0.25

"""What the Transformer is shown: tiles along the uncertain band, at the frame's resolution."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from masktween.labels import Box, Pixels
from masktween.models.tween.evidence import ZOOM, Evidence, Reference, mismatch
from masktween.models.tween.motion import cells, flow, warped
from masktween.models.tween.views import View, grey, grown

TILE, MARGIN = 16, 8  # a tile is decided with this much more in sight on each side
PLANES = 16
# After the colours come the frame's extent, the logit so far and the colours' vote, and then each
# reference's warped colours, mask and mismatch.
PRIOR, PICTURES, MASKS = 4, (0, 6, 11), (9, 14)
VOTES = (PRIOR, 5, *MASKS)
LOGIT_RANGE = 8.0  # of the prior's plane, each way
_SURE = 2.5  # a tile whose logits all lie beyond this is left as it is
_MAX_STEP, _MAX_SIDE = 4.0, 1600  # how much finer one pass may be, and the finest grid


class Field(NamedTuple):
    """Logits over a view."""

    view: View
    logits: Pixels

    def on(self, view: View) -> "Field":
        return Field(view, self.view.carried(self.logits, view, cv2.INTER_CUBIC))


def finer_views(evidence: Evidence) -> list[View]:
    """From the backbone's crop to the frame's own pixels, in as few steps as may be."""
    region = grown(evidence.target.box, ZOOM).window().box
    finest = max((region.w * region.h) ** 0.5 / _MAX_SIDE, 1)
    gain = evidence.view.step / finest
    count = max(math.ceil(math.log(gain, _MAX_STEP)), 1)
    views = []
    for level in reversed(range(count)):
        step = finest * gain ** (level / count)
        width, height = (math.ceil(side / step / TILE) * TILE + 2 * MARGIN for side in region[2:])
        x, y = region.x - MARGIN * step, region.y - MARGIN * step
        views.append(View.of(Box(x, y, width * step, height * step), width, height))
    return views


class Band:
    """It follows the references once, more finely than the backbone, for every finer view."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        target = evidence.target
        self._view = View.around(target.box, 2 * evidence.view.width, ZOOM)
        own = grey(self._view.picture(target.image))
        self._places = {one: self._followed(own, one) for one in set(evidence.references)}

    def tiles(self, field: Field) -> tuple[Pixels, tuple[Pixels, Pixels]]:
        """(tiles, side, side, PLANES) bytes, and the row and column of each."""
        view, target = field.view, self._evidence.target
        picture = view.picture(target.image)
        told = {one: self._told(picture, view, one) for one in self._places}
        planes = [
            picture,
            (255 * view.inside(target.bounds)).astype(np.uint8),
            (127.5 + 127.5 / LOGIT_RANGE * field.logits).clip(0, 255).astype(np.uint8),
            self._evidence.colours.vote(picture),
            *(plane for one in self._evidence.references for plane in told[one]),
        ]
        # A string or a slit is too thin for the backbone, but both references have it nearby.
        inside = field.logits > 0
        disputed = [(told[one][1] > 127) != inside for one in told]
        chosen = np.nonzero(
            _in_tile(abs(field.logits) < _SURE)
            | np.all([_in_tile(one) for one in disputed], axis=0)
        )
        return tiled(cv2.merge(planes), MARGIN)[chosen], (chosen[0], chosen[1])

    def _followed(self, own: Pixels, reference: Reference) -> Pixels:
        """Where in the reference's frame each cell lies."""
        side, image = self._view.width, reference.shot.image
        view = View.around(reference.shot.patch.box, side, ZOOM)
        ways = 0 if image is None else flow(own, grey(view.picture(image)))
        return cv2.transform(cells(side, side) + ways, view.matrix[:2])

    def _told(self, picture: Pixels, view: View, reference: Reference) -> list[Pixels]:
        shot = reference.shot
        places = self._view.carried(self._places[reference], view, cv2.INTER_LINEAR)
        other = picture if shot.image is None else warped(shot.image, places)
        corner = np.array([[1, 0, -shot.patch.left], [0, 1, -shot.patch.top]], np.float32)
        mask = warped(shot.alpha, cv2.transform(places, corner), cv2.BORDER_CONSTANT)
        return [other, mask, mismatch(picture, other)]


def _in_tile(marked: Pixels) -> Pixels:
    return np.asarray(tiled(marked, 0).any(axis=(2, 3)))


def tiled(planes: Pixels, margin: int) -> Pixels:
    """A writeable view by row and column of tiles, each with `margin` cells round it."""
    side, skipped = TILE + 2 * margin, MARGIN - margin
    inner = planes[skipped : len(planes) - skipped, skipped : planes.shape[1] - skipped]
    windows = sliding_window_view(inner, (side, side), (0, 1), writeable=True)
    tiles: Pixels = windows[::TILE, ::TILE]
    return tiles if planes.ndim == 2 else np.moveaxis(tiles, 2, -1)

"""What the Transformer is shown: tiles along the uncertain band, at the frame's resolution."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from masktween.labels import Box, Pixels
from masktween.models.tween.evidence import ZOOM, Evidence, Reference, mismatch
from masktween.models.tween.views import View, grown

TILE, MARGIN = 16, 8  # a tile is decided with this much more in sight on each side
PLANES = 16
# After the colours come the frame's extent, the logit so far and the colours' vote, and then each
# reference's colours, mask and mismatch.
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


def band_tiles(evidence: Evidence, field: Field) -> tuple[Pixels, tuple[Pixels, Pixels]]:
    """(tiles, side, side, PLANES) bytes, and the row and column of each."""
    view, target = field.view, evidence.target
    picture = view.picture(target.image)
    on_cells = view.moved(np.linalg.inv(evidence.view.matrix))
    told = {one: _told(picture, on_cells, one) for one in set(evidence.references)}
    planes = [
        picture,
        (255 * view.inside(target.bounds)).astype(np.uint8),
        (127.5 + 127.5 / LOGIT_RANGE * field.logits).clip(0, 255).astype(np.uint8),
        evidence.colours.vote(picture),
        *(plane for one in evidence.references for plane in told[one]),
    ]
    # A string or a slit is too thin for the backbone, but both references have it nearby.
    inside = field.logits > 0
    disputed = [_in_tile((mask > 127) != inside) for _, mask, _ in told.values()]
    rows, columns = np.nonzero(_in_tile(abs(field.logits) < _SURE) | np.all(disputed, axis=0))
    return tiled(cv2.merge(planes), MARGIN)[rows, columns], (rows, columns)


def _told(picture: Pixels, on_cells: View, reference: Reference) -> list[Pixels]:
    """It is aligned by its box alone: attention finds the rest, and flow would bend thin parts."""
    view, shot = on_cells.moved(reference.view.matrix), reference.shot
    other = picture if shot.image is None else view.picture(shot.image)
    return [other, shot.mask(view), mismatch(picture, other)]


def _in_tile(marked: Pixels) -> Pixels:
    return np.asarray(tiled(marked, 0).any(axis=(2, 3)))


def tiled(planes: Pixels, margin: int) -> Pixels:
    """A writeable view by row and column of tiles, each with `margin` cells round it."""
    side, skipped = TILE + 2 * margin, MARGIN - margin
    inner = planes[skipped : len(planes) - skipped, skipped : planes.shape[1] - skipped]
    windows = sliding_window_view(inner, (side, side), (0, 1), writeable=True)
    tiles: Pixels = windows[::TILE, ::TILE]
    return tiles if planes.ndim == 2 else np.moveaxis(tiles, 2, -1)

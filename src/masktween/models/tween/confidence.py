"""A mask's expected J, from signs of how well its filling went."""

from collections.abc import Sequence

import numpy as np

from masktween.labels import Pixels
from masktween.models.tween.evidence import WARPED, Evidence

UNCALIBRATED = [0.0, -1.0, 0.0, 0.0, 0.0, 0.0]  # takes the network at its word


def chances(logits: Pixels) -> Pixels:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def doubt(logits: Pixels) -> float:
    """The cells that the network expects to have wrong, for each that it calls the object."""
    return float((chances(-abs(logits)).sum() + 1) / (np.count_nonzero(logits > 0) + 1))


def signs(evidence: Evidence, logits: Pixels, final: Pixels, distance: int) -> list[float]:
    """`logits` are the backbone's, `final` the last that were made, `distance` to a keyframe."""
    inside = logits > 0
    disputed = np.count_nonzero((evidence.planes[..., WARPED] > 127) != inside[..., None])
    cells = np.count_nonzero(inside) + 1
    area = cells * evidence.view.step**2
    sizes = [doubt(final), (disputed + 10) / cells, distance, min(area, 10_000) / 10_000]
    return [1.0, *np.log(sizes).tolist(), float(evidence.target.drawn)]


def expected_j(found: Sequence[float] | Pixels, calibration: Sequence[float] | Pixels) -> Pixels:
    return chances(np.dot(found, calibration))

"""The second stage: with the backbone fixed, the Transformer learns to redraw its edge."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from masktween.datasets.index import Index
from masktween.labels import Pixels
from masktween.models.tween.band import PICTURES, Field, band_tiles, finer_views, tiled
from masktween.models.tween.evidence import SIDES
from masktween.models.tween.runtime import Network
from masktween.models.tween.settings import TransformerSettings
from masktween.models.tween.transformer import BoundaryTransformer
from masktween.training.loop import Course
from masktween.training.tween.course import Batch, course, stacked
from masktween.training.tween.examples import Example, draw
from masktween.training.tween.footage import Footage
from masktween.training.tween.varying import Variation

_TILES_AN_OBJECT = 56  # at most
_MASKS_A_STEP = 64
_THIN = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))  # a part that this does not fit in
_THIN_WEIGHT = 3.0


def transformer_course(
    transformer: BoundaryTransformer, backbone: Network, index: Index, stage: TransformerSettings
) -> Course:
    def make(rng: Generator, footage: Footage) -> Batch:
        rows: list[list[Pixels]] = []
        while len(rows) < stage.batch_size:
            generated = rng.random() < stage.generated
            side = int(rng.choice(SIDES[:2] if generated else SIDES[1:]))  # generating is slow
            size = rng.uniform(1.2, 2.0) * side
            example = draw(rng, footage, side, size, float(generated))
            rows += _tiles(rng, example, backbone)
        return stacked(rows[: stage.batch_size])

    return course(transformer, make, index, stage, _MASKS_A_STEP)


def _tiles(rng: Generator, example: Example, backbone: Network) -> Iterator[list[Pixels]]:
    evidence, truth = example
    view = finer_views(evidence)[0]
    logits = backbone(*(one[None] for one in evidence.inputs))[0]
    tiles, places = band_tiles(evidence, Field(evidence.view, logits).on(view))
    whole = truth.mask(view) if truth else np.zeros((view.height, view.width), np.uint8)
    thin = cv2.morphologyEx(whole, cv2.MORPH_TOPHAT, _THIN)
    chosen = rng.permutation(len(tiles))[:_TILES_AN_OBJECT]
    answers = tiled(cv2.merge([whole, thin]), 0)[places]
    for tile, answer in zip(tiles[chosen], answers[chosen], strict=True):
        vary = Variation.drawn(rng)
        for at in PICTURES:
            tile[..., at : at + 3] = vary.colours(tile[..., at : at + 3])
        yield [vary.turned(tile), vary.turned(answer)]


def transformer_loss(transformer: BoundaryTransformer, batch: Sequence[Tensor]) -> Tensor:
    """Thin parts count for more, or it would drop any that it cannot place to the pixel."""
    tiles, answers = batch
    logits, (truth, thin) = transformer(tiles), (answers / 255).unbind(dim=-1)
    surprise = functional.binary_cross_entropy_with_logits(logits, truth, reduction="none")
    return torch.mean((surprise + (logits.sigmoid() - truth).abs()) * (1 + _THIN_WEIGHT * thin))

"""The first stage: the backbone learns to fill one frame from its references."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from masktween.datasets.index import Index
from masktween.labels import Pixels
from masktween.models.tween.backbone import Backbone
from masktween.models.tween.evidence import SIDES
from masktween.models.tween.settings import BackboneSettings
from masktween.training.loop import Course
from masktween.training.tween.course import Batch, course, stacked
from masktween.training.tween.examples import Example, draw
from masktween.training.tween.footage import Footage
from masktween.training.tween.varying import Variation

_SIDE_ODDS = (0.46, 0.27, 0.17, 0.1)


def backbone_course(backbone: Backbone, index: Index, stage: BackboneSettings) -> Course:
    def make(rng: Generator, footage: Footage) -> Batch:
        side = int(rng.choice(SIDES, p=_SIDE_ODDS))
        examples = [
            draw(rng, footage, side, 1.2 * side, stage.generated) for _ in range(stage.batch_size)
        ]
        return stacked([_arrays(example, Variation.drawn(rng)) for example in examples])

    return course(backbone, make, index, stage, stage.batch_size)


def _arrays(example: Example, vary: Variation) -> list[Pixels]:
    evidence, truth = example
    planes = evidence.planes.copy()
    planes[..., :3] = vary.colours(planes[..., :3])
    pictures = np.stack([vary.turned(vary.colours(picture)) for picture in evidence.pictures])
    answer = truth.mask(evidence.view) if truth else np.zeros_like(planes[..., 0])
    return [vary.turned(planes), pictures, evidence.cues, vary.turned(answer)]


def backbone_loss(backbone: Backbone, batch: Sequence[Tensor]) -> Tensor:
    *inputs, answer = batch
    logits, truth = backbone(*inputs), answer / 255
    wrong = (logits.sigmoid() - truth).abs().sum(dim=(1, 2))
    both = (logits.sigmoid() + truth).sum(dim=(1, 2))
    slack = 0.02 * truth[0].numel()  # so that an empty answer has a slope too
    overlap_loss: Tensor = (2 * wrong / (both + wrong + slack)).mean()  # 1 - J, of soft masks
    return 2 * functional.binary_cross_entropy_with_logits(logits, truth) + overlap_loss

"""How both stages train: Muon on ever new examples, at a rate that falls to nothing."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import nn
from torch.utils.data import DataLoader

from masktween.datasets.index import Index
from masktween.datasets.splits import held_out
from masktween.labels import Pixels
from masktween.models.tween.settings import Stage
from masktween.training.loop import Course
from masktween.training.muon import Muon
from masktween.training.stepped import check_enough
from masktween.training.tween.footage import Footage

Batch = list[Pixels]
Maker = Callable[[Generator, Footage], Batch]
_WARM_STEPS, _FALLING = 30, 0.7  # the rate rises for these steps, and falls for this share of all
_TRUNK_SHARE = 0.1  # of the rate; a higher one spoils what ImageNet taught
_DECAY = 0.03
_MIN_STEPS, _MAX_HOLDOUT_BATCHES = 8, 24


def stacked(rows: Sequence[Sequence[Pixels]]) -> Batch:
    return [np.stack(column) for column in zip(*rows, strict=True)]


def course(
    network: nn.Module, make: Maker, index: Index, stage: Stage, masks_a_step: int
) -> Course:
    """Unless the stage says otherwise, an epoch has a step for every `masks_a_step` in train."""
    late = held_out(index.table)
    train, holdout = Footage(index.only(index.table[~late])), Footage(index, late)
    check_enough(len(train), len(holdout))
    steps = max(len(train) // masks_a_step, _MIN_STEPS)
    if stage.epoch_samples:
        steps = math.ceil(stage.epoch_samples / stage.batch_size)
    seed = int(torch.randint(2**31, ()))
    checks = range(min(math.ceil(steps / 8), _MAX_HOLDOUT_BATCHES))

    def rate(done: float) -> float:
        warmth, left = done * steps / _WARM_STEPS, 1 - done / stage.epochs
        return stage.learning_rate * min(warmth, 1, left / _FALLING)

    groups = [
        {"params": [p for n, p in network.named_parameters() if n.startswith("trunk.") == is_trunk]}
        | {"share": _TRUNK_SHARE if is_trunk else 1}
        for is_trunk in (False, True)
    ]
    return Course(
        batch=lambda epoch, step: make(np.random.default_rng([seed, epoch, step]), train),
        steps=steps,
        holdout=DataLoader([make(np.random.default_rng(n), holdout) for n in checks], None),  # type: ignore[arg-type]
        optimizer=Muon(groups, stage.learning_rate, _DECAY),
        rate=rate,
        epochs=stage.epochs,
        patience=stage.epochs,
        clip=1.0,
        is_costly=True,
    )

"""The papers' way to train: a fixed set of samples, shuffled, at a rate that falls in steps."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset, Subset, default_collate

from masktween.errors import InputError
from masktween.labels import Pixels
from masktween.settings import Schedule
from masktween.training.loop import Course


class Samples(NamedTuple):
    dataset: Dataset[Any]
    train: list[int]
    holdout: list[int]
    collate: Callable[[list[Any]], Any] = default_collate


def check_enough(train: int, holdout: int) -> None:
    if train < 2 or not holdout:
        raise InputError(
            f"too little to train on: {train} samples, and {holdout} held out to choose the epoch"
        )


def shuffled(
    samples: Samples, batch_size: int, epoch_samples: int | None
) -> tuple[Callable[[int, int], Any], int, Iterable[Any]]:
    """A course's batches, its steps and what is held out."""
    dataset, train, holdout, collate = samples
    check_enough(len(train), len(holdout))
    size, seed = min(batch_size, len(train)), int(torch.randint(2**31, ()))
    steps = max((epoch_samples or len(train)) // size, 1)

    @lru_cache(2)
    def order(turn: int) -> Pixels:
        return np.random.default_rng([seed, turn]).permutation(train)

    def batch(epoch: int, step: int) -> Any:
        """Short epochs go on where the last one stopped, so all samples get their turn."""
        turn, at = divmod(epoch * steps + step, len(train) // size)
        return collate([dataset[int(n)] for n in order(turn)[at * size : (at + 1) * size]])

    return batch, steps, DataLoader(Subset(dataset, holdout), size, collate_fn=collate)


def stepped(network: nn.Module, samples: Samples, schedule: Schedule) -> Course:
    return Course(
        *shuffled(samples, schedule.batch_size, schedule.epoch_samples),
        optimizer=torch.optim.Adam(network.parameters(), schedule.learning_rate, fused=True),
        rate=lambda done: schedule.learning_rate * 0.5 ** (done // schedule.halve_every),
        epochs=schedule.epochs,
        patience=schedule.patience,
    )

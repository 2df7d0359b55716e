"""The papers' way to train: Adam on a fixed set of samples, at a rate that halves."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset, RandomSampler, Subset

from masktween.errors import InputError
from masktween.settings import Schedule
from masktween.training.loop import Course


class Samples(NamedTuple):
    dataset: Dataset[Any]
    train: list[int]
    holdout: list[int]
    collate: Callable[[list[Any]], Any] | None = None


def check_enough(train: int, holdout: int) -> None:
    if train < 2 or not holdout:
        raise InputError(
            f"too little to train on: {train} samples, and {holdout} held out to choose the epoch"
        )


def stepped(network: nn.Module, samples: Samples, schedule: Schedule) -> Course:
    check_enough(len(samples.train), len(samples.holdout))
    train = Subset(samples.dataset, samples.train)
    size = min(schedule.batch_size, len(train))
    order = RandomSampler(train, num_samples=max(schedule.epoch_samples or len(train), size))
    batches = DataLoader(train, size, sampler=order, drop_last=True, collate_fn=samples.collate)
    return Course(
        batches=lambda _: batches,
        holdout=DataLoader(
            Subset(samples.dataset, samples.holdout), size, collate_fn=samples.collate
        ),
        optimizer=torch.optim.Adam(network.parameters(), schedule.learning_rate, fused=True),
        rate=lambda done: schedule.learning_rate * 0.5 ** (done // schedule.halve_every),
        epochs=schedule.epochs,
        patience=schedule.patience,
    )

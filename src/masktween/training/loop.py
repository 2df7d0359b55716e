"""Train until the held-out loss stops falling, and keep the best epoch."""

import logging
import math
import time
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import lightning
import torch
from lightning.pytorch.plugins.environments import LightningEnvironment
from torch import Tensor, nn
from torch.optim import Optimizer

from masktween.errors import InputError
from masktween.training.checkpoint import Epoch, Progress

log = logging.getLogger(__name__)
Loss = Callable[[Any, Any], Tensor]  # of the network on a batch


class Course(NamedTuple):
    batches: Callable[[int], Iterable[Any]]  # given the epochs done; each pass over it is one more
    holdout: Iterable[Any]
    optimizer: Optimizer  # a group's `share` scales its rate
    rate: Callable[[float], float]  # by the epochs done, with the fraction of the current one
    epochs: int
    patience: int
    clip: float | None = None  # the gradient's norm


def fit(
    network: nn.Module, loss: Loss, course: Course, checkpoint: Path | None = None
) -> list[Epoch]:
    """Leave `network` with its best epoch's weights. The caller seeds torch.

    A `checkpoint` is written after every epoch, and one that exists is taken up.
    """
    progress = Progress(network.train(), course.optimizer)
    if checkpoint and checkpoint.exists():
        progress.restore(checkpoint)
        log.info("resuming after epoch %d", len(progress.history))
    if not _is_over(progress.history, course):
        logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="lightning")
            lightning.Trainer(
                accelerator="cuda" if torch.cuda.is_available() else "cpu",
                devices=1,
                plugins=[LightningEnvironment()],
                max_epochs=course.epochs,
                gradient_clip_val=course.clip,
                logger=False,
                enable_checkpointing=False,
                enable_progress_bar=False,
                enable_model_summary=False,
                num_sanity_val_steps=0,
            ).fit(
                _Training(progress, loss, course, checkpoint),
                course.batches(len(progress.history)),
                course.holdout,
            )
    if not progress.best:
        raise InputError("training diverged in its first epoch; lower the learning rate")
    network.load_state_dict(progress.best)
    network.eval()
    return progress.history


def _best(history: list[Epoch]) -> Epoch | None:
    finite = (epoch for epoch in history if math.isfinite(epoch.holdout_loss))
    return min(finite, key=lambda epoch: epoch.holdout_loss, default=None)


def _is_over(history: list[Epoch], course: Course) -> bool:
    best = _best(history)
    stale = len(history) - (best.epoch if best else 0) >= course.patience
    diverged = any(not math.isfinite(epoch.train_loss) for epoch in history)
    return stale or diverged or len(history) >= course.epochs


class _Training(lightning.LightningModule):
    def __init__(
        self, progress: Progress, loss: Loss, course: Course, checkpoint: Path | None
    ) -> None:
        super().__init__()
        self.network, self.loss = progress.network, loss
        self._progress, self._course, self._checkpoint = progress, course, checkpoint

    def configure_optimizers(self) -> Optimizer:
        return self._course.optimizer

    def on_train_epoch_start(self) -> None:
        self._started = time.monotonic()
        self._train: list[Tensor] = []
        self._holdout: list[Tensor] = []

    def training_step(self, batch: Any) -> Tensor:
        share = (len(self._train) + 0.5) / self.trainer.num_training_batches
        rate = self._course.rate(len(self._progress.history) + share)
        for group in self._course.optimizer.param_groups:
            group["lr"] = rate * group.get("share", 1)
        loss = self.loss(self.network, batch)
        self._train.append(loss.detach())
        return loss

    def validation_step(self, batch: Any) -> None:
        self._holdout.append(self.loss(self.network, batch))

    def on_train_epoch_end(self) -> None:
        train, holdout = (torch.stack(part).mean().item() for part in (self._train, self._holdout))
        history, course = self._progress.history, self._course
        number, rate = len(history) + 1, course.rate(len(history) + 0.5)
        history.append(Epoch(number, train, holdout, rate, time.monotonic() - self._started))
        log.info(
            "epoch %d of at most %d: loss %.4f, held out %.4f",
            number,
            course.epochs,
            train,
            holdout,
        )
        if _best(history) is history[-1]:
            weights = self.network.state_dict()
            self._progress.best = {name: value.clone() for name, value in weights.items()}
        if self._checkpoint:
            self._progress.save(self._checkpoint)
        self.trainer.should_stop = _is_over(history, course)

"""Train until the held-out loss stops falling, and keep the best epoch."""

import logging
import math
import time
import warnings
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import lightning
import torch
from lightning.pytorch.plugins.environments import LightningEnvironment
from lightning.pytorch.strategies import DDPStrategy
from torch import Tensor, nn
from torch.optim import Optimizer

from masktween.errors import InputError
from masktween.settings import Precision
from masktween.training.checkpoint import Checkpoint, Epoch, Progress
from masktween.training.processes import place
from masktween.training.stream import Stream

log = logging.getLogger(__name__)
Loss = Callable[[Any, Any], Tensor]  # of the network on a batch


class Course(NamedTuple):
    batch: Callable[[int, int], Any]  # by epoch and step, from 0
    steps: int  # of an epoch, all processes together
    holdout: Iterable[Any]
    optimizer: Optimizer  # a group's `share` scales its rate
    rate: Callable[[float], float]  # by the epochs done, with the fraction of the current one
    epochs: int
    patience: int
    clip: float | None = None  # the gradient's norm
    is_costly: bool = False  # so that making batches is worth half the cores, even with no GPU


class Rig(NamedTuple):
    checkpoint: Checkpoint | None = None  # written after every epoch, and taken up if it exists
    precision: Precision = "auto"


def fit(network: nn.Module, loss: Loss, course: Course, rig: Rig | None = None) -> list[Epoch]:
    """Leave `network` with its best epoch's weights. The caller seeds torch."""
    checkpoint, precision = rig or Rig()
    _, processes = place()
    progress = Progress(network.train(), course.optimizer)
    if checkpoint and (packed := checkpoint.read()):
        progress.restore(packed)
        log.info("resuming after epoch %d", len(progress.history))
    if not _is_over(progress.history, course):
        left = range(len(progress.history), course.epochs)
        for name in "lightning.pytorch", "lightning.fabric":
            logging.getLogger(name).setLevel(logging.ERROR)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="lightning")
            lightning.Trainer(
                accelerator="cuda" if torch.cuda.is_available() else "cpu",
                devices=processes,
                strategy=DDPStrategy(find_unused_parameters=True) if processes > 1 else "auto",
                use_distributed_sampler=False,
                precision=_precision(precision),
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
                Stream(course.batch, left, course.steps, course.is_costly),
                course.holdout,
            )
    if not progress.best:
        raise InputError("training diverged in its first epoch; lower the learning rate")
    network.load_state_dict(progress.best)
    network.eval()
    return progress.history


def _precision(wanted: Precision) -> Any:
    if wanted == "auto" and torch.cuda.is_available():
        wanted = "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    return {"bf16": "bf16-mixed", "fp16": "16-mixed"}.get(wanted, "32-true")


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
        self, progress: Progress, loss: Loss, course: Course, checkpoint: Checkpoint | None
    ) -> None:
        super().__init__()
        self.network, self.loss = progress.network, loss
        self._progress, self._course, self._checkpoint = progress, course, checkpoint
        self._seed = torch.initial_seed()

    def configure_optimizers(self) -> Optimizer:
        return self._course.optimizer

    def on_train_epoch_start(self) -> None:
        # So dropout needs no state in a checkpoint, and differs from process to process.
        torch.manual_seed(hash((self._seed, len(self._progress.history), self.global_rank)))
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
        own = torch.stack([torch.stack(one).float().mean() for one in (self._train, self._holdout)])
        train, holdout = self.trainer.strategy.reduce(own).tolist()  # so that all stop together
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
        if self._checkpoint and self.trainer.is_global_zero:
            self._checkpoint.write(self._progress.packed())
        self.trainer.should_stop = _is_over(history, course)

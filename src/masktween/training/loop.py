"""Train until the held-out loss stops falling, and keep the best epoch."""

import logging
import math
import time
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import lightning
import torch
from lightning.pytorch.plugins.environments import LightningEnvironment
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset, RandomSampler, Subset

from masktween.errors import InputError
from masktween.settings import Schedule

log = logging.getLogger(__name__)


class Epoch(NamedTuple):
    epoch: int
    train_loss: float
    holdout_loss: float
    learning_rate: float
    seconds: float


class Samples(NamedTuple):
    dataset: Dataset[Any]
    train: list[int]
    holdout: list[int]
    collate: Callable[[list[Any]], Any] | None = None


Loss = Callable[[Any, Any], Tensor]  # of the network on a batch


def fit(network: nn.Module, loss: Loss, samples: Samples, schedule: Schedule) -> list[Epoch]:
    """Leave `network` with its best epoch's weights. The caller seeds torch."""
    if len(samples.train) < 2 or not samples.holdout:
        raise InputError(
            f"too little to train on: {len(samples.train)} samples, "
            f"and {len(samples.holdout)} held out to choose the epoch"
        )
    train = Subset(samples.dataset, samples.train)
    size = min(schedule.batch_size, len(train))
    order = RandomSampler(train, num_samples=max(schedule.epoch_samples or len(train), size))
    batches = DataLoader(train, size, sampler=order, drop_last=True, collate_fn=samples.collate)
    holdout = DataLoader(Subset(samples.dataset, samples.holdout), size, collate_fn=samples.collate)
    module = _Training(network.train(), loss, schedule)
    logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")
        lightning.Trainer(
            accelerator="cuda" if torch.cuda.is_available() else "cpu",
            devices=1,
            plugins=[LightningEnvironment()],
            max_epochs=schedule.epochs,
            logger=False,
            enable_checkpointing=False,  # its checkpoints are pickles
            enable_progress_bar=False,
            enable_model_summary=False,
            num_sanity_val_steps=0,
        ).fit(module, batches, holdout)
    if not module.best:
        raise InputError("training diverged in its first epoch; lower the learning rate")
    network.load_state_dict(module.best)
    network.eval()
    return module.history


class _Training(lightning.LightningModule):
    def __init__(self, network: nn.Module, loss: Loss, schedule: Schedule) -> None:
        super().__init__()
        self.network, self.loss, self.schedule = network, loss, schedule
        self.history: list[Epoch] = []
        self.best: dict[str, Tensor] = {}
        self._best_loss, self._best_epoch = math.inf, 0

    def configure_optimizers(self) -> Any:
        optimizer = torch.optim.Adam(self.parameters(), self.schedule.learning_rate, fused=True)
        return [optimizer], [
            torch.optim.lr_scheduler.StepLR(optimizer, self.schedule.halve_every, 0.5)
        ]

    def on_train_epoch_start(self) -> None:
        self._started = time.monotonic()
        self._rate = self.trainer.optimizers[0].param_groups[0]["lr"]
        self._train: list[Tensor] = []
        self._holdout: list[Tensor] = []

    def training_step(self, batch: Any) -> Tensor:
        loss = self.loss(self.network, batch)
        self._train.append(loss.detach())
        return loss

    def validation_step(self, batch: Any) -> None:
        self._holdout.append(self.loss(self.network, batch))

    def on_train_epoch_end(self) -> None:
        train, holdout = (torch.stack(part).mean().item() for part in (self._train, self._holdout))
        number = len(self.history) + 1
        epoch = Epoch(number, train, holdout, self._rate, time.monotonic() - self._started)
        self.history.append(epoch)
        log.info(
            "epoch %d of at most %d: loss %.4f, held out %.4f",
            number,
            self.schedule.epochs,
            train,
            holdout,
        )
        if holdout < self._best_loss:
            self._best_loss, self._best_epoch = holdout, number
            self.best = {name: value.clone() for name, value in self.network.state_dict().items()}
        if number - self._best_epoch >= self.schedule.patience or not math.isfinite(train):
            self.trainer.should_stop = True

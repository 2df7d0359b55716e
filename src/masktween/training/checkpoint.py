"""Where a training stands after an epoch, in one safetensors file. Lightning's own are pickles."""

import hashlib
import json
import logging
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from safetensors.torch import load, save
from torch import Tensor, nn
from torch.optim import Optimizer

from masktween.errors import StorageError
from masktween.storage import store_at

log = logging.getLogger(__name__)
_SEAL = 32  # bytes of SHA-256, after the content


class Checkpoint(NamedTuple):
    folder: str  # here, or on S3
    name: str

    def read(self) -> bytes | None:
        if (sealed := store_at(self.folder).read(self.name)) is None:
            return None
        if hashlib.sha256(content := sealed[:-_SEAL]).digest() == sealed[-_SEAL:]:
            return content
        log.warning("the checkpoint %s is damaged, so this stage starts again", self.name)
        return None

    def write(self, content: bytes) -> None:
        """To end a training for want of a checkpoint would lose more than it guards."""
        try:
            store_at(self.folder).write(self.name, content + hashlib.sha256(content).digest())
        except (StorageError, OSError) as error:
            log.warning("training goes on, though its checkpoint was not saved: %s", error)

    def discard(self) -> None:
        try:
            store_at(self.folder).remove(self.name)
        except StorageError as error:
            log.warning("a finished training's checkpoint stays: %s", error)


class Epoch(NamedTuple):
    epoch: int
    train_loss: float
    holdout_loss: float
    learning_rate: float
    seconds: float


@dataclass
class Progress:
    network: nn.Module
    optimizer: Optimizer
    history: list[Epoch] = field(default_factory=list)
    best: dict[str, Tensor] = field(default_factory=dict)  # the weights of the best epoch

    def packed(self) -> bytes:
        parts = {"network": self.network.state_dict(), "best": self.best}
        parts |= {str(at): state for at, state in self.optimizer.state_dict()["state"].items()}
        text = bytearray(json.dumps(self.history).encode())
        parts["history"] = {"json": torch.frombuffer(text, dtype=torch.uint8)}
        return save(
            {
                f"{part}/{name}": tensor.cpu().contiguous()
                for part, named in parts.items()
                for name, tensor in named.items()
            }
        )

    def restore(self, packed: bytes) -> None:
        parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
        for key, tensor in load(packed).items():
            part, name = key.split("/")
            parts[part][name] = tensor
        self.history = [Epoch(*row) for row in json.loads(bytes(parts.pop("history")["json"]))]
        self.network.load_state_dict(parts.pop("network"))
        self.best = parts.pop("best", {})
        states = {int(at): state for at, state in parts.items()}
        self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": states})

"""Where a training stands after an epoch, in one safetensors file. Lightning's own are pickles."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.optim import Optimizer

from masktween.storage import whole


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

    def save(self, path: Path) -> None:
        parts = {"network": self.network.state_dict(), "best": self.best}
        parts |= {str(at): state for at, state in self.optimizer.state_dict()["state"].items()}
        parts["random"] = {"state": torch.get_rng_state()}
        tensors = {
            f"{part}/{name}": tensor.cpu().contiguous()
            for part, named in parts.items()
            for name, tensor in named.items()
        }
        with whole(path) as draft:
            draft.write_bytes(save(tensors, {"history": json.dumps(self.history)}))

    def restore(self, path: Path) -> None:
        parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
        with safe_open(path, "pt") as file:
            self.history = [Epoch(*row) for row in json.loads(file.metadata()["history"])]
            for key in file.keys():  # noqa: SIM118 (it is no dict)
                part, name = key.split("/")
                parts[part][name] = file.get_tensor(key)
        self.network.load_state_dict(parts.pop("network"))
        self.best = parts.pop("best", {})
        torch.set_rng_state(parts.pop("random")["state"])
        states = {int(at): state for at, state in parts.items()}
        self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": states})

"""A torch network's weights in a model folder."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from masktween.errors import InputError
from masktween.models.folder import WEIGHTS
from masktween.storage import whole


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def save_weights(network: nn.Module, folder: Path) -> None:
    weights = {name: tensor.cpu().contiguous() for name, tensor in network.state_dict().items()}
    with whole(folder / WEIGHTS) as draft:
        draft.write_bytes(save(weights))


def load_weights(network: nn.Module, folder: Path) -> None:
    try:
        network.load_state_dict(load_file(folder / WEIGHTS))
    except (OSError, SafetensorError, RuntimeError) as error:
        raise InputError(f"{folder / WEIGHTS}: missing, damaged or of another model") from error

"""A trained model on disk: `model.json` says what to build, and `weights.safetensors` fills it."""

from pathlib import Path
from typing import Literal

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from masktween.errors import InputError
from masktween.formats.stored import read_stored, write_stored
from masktween.models.thesis.filler import ThesisFiller
from masktween.models.thesis.network import ThesisNetwork, ThesisShape
from masktween.settings import Section
from masktween.storage import digest, whole

_CARD, _WEIGHTS = "model.json", "weights.safetensors"


class _Card(Section):
    version: Literal[1] = 1
    network: ThesisShape


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def save_network(network: ThesisNetwork, folder: Path) -> None:
    weights = {name: tensor.cpu().contiguous() for name, tensor in network.state_dict().items()}
    with whole(folder / _WEIGHTS) as draft:
        draft.write_bytes(save(weights))
    write_stored(folder / _CARD, _Card(network=network.shape))


def load_network(folder: Path) -> ThesisNetwork:
    if not (folder / _CARD).is_file():
        raise InputError(f"{folder}: not a model folder, as it has no {_CARD}")
    network = ThesisNetwork(read_stored(folder / _CARD, _Card).network)
    try:
        network.load_state_dict(load_file(folder / _WEIGHTS))
    except (OSError, SafetensorError, RuntimeError) as error:
        raise InputError(f"{folder / _WEIGHTS}: missing, damaged or of another model") from error
    return network.to(best_device()).eval()


def load_filler(folder: Path, name: str | None = None) -> ThesisFiller:
    network = load_network(folder)
    return ThesisFiller(network, name or f"thesis/{digest(folder, [folder / _WEIGHTS])[:12]}")

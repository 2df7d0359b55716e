"""DETR's published weights (Carion et al., Apache-2.0), under the names that ours have."""

import json
import re
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor

from masktween.errors import InputError

_RENAMED = {
    r"model.backbone.conv_encoder.model.": "trunk.resnet.",
    r"model.input_projection": "project",
    r"model.query_position_embeddings.weight": "transformer.queries",
    r"model.decoder.layernorm": "transformer.norm",
    r"model.(..coder).layers": r"transformer.\1",
    r"(encoder.\d).self_attn": r"\1.among_tokens",
    r"self_attn": "among_queries",
    r"encoder_attn": "to_memory",
    r"final_layer_norm": "feed_forward.norm",
    r"_layer_norm": ".norm",
    r"out_proj": "attend.out_proj",
    r"fc1": "feed_forward.layers.0",
    r"fc2": "feed_forward.layers.3",
    r"class_labels_classifier": "classify",
    r"bbox_predictor.layers.1": "locate.3",
    r"bbox_predictor.layers.2": "locate.6",
    r"bbox_predictor.layers": "locate",
}
_COCO_NAMES = {"pedestrian": "person"}


def detr_weights(trunk: str) -> dict[str, Tensor]:
    weights = {}
    for name, value in load_file(_downloaded(trunk, "model.safetensors")).items():
        for old, new in _RENAMED.items():
            name = re.sub(old, new, name)
        weights[name] = value
    for name in [name for name in weights if ".q_proj." in name]:
        parts = [weights.pop(name.replace("q_proj", f"{part}_proj")) for part in "qkv"]
        weights[name.replace("q_proj.", "attend.in_proj_")] = torch.cat(parts)
    weights["transformer.queries"] = weights["transformer.queries"][None]
    return {name: value for name, value in weights.items() if "num_batches" not in name}


def coco_rows(trunk: str, classes: list[str]) -> list[int | None]:
    """The row of DETR's classifier for each class that it knows by name."""
    rows = json.loads(_downloaded(trunk, "config.json").read_bytes())["label2id"]
    return [rows.get(_COCO_NAMES.get(name.lower(), name.lower())) for name in classes]


def _downloaded(trunk: str, file: str) -> Path:
    repository = f"facebook/detr-{trunk.replace('resnet', 'resnet-')}"
    try:
        return Path(hf_hub_download(repository, file))
    except OSError as error:
        raise InputError(
            f"cannot download {repository} ({type(error).__name__}); "
            "connect to the internet, or set network.start=random"
        ) from error

"""ImageNet weights for the trunk."""

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import nn

from masktween.errors import InputError
from masktween.models.tween.trunk import Trunk

_REPOSITORY = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
_PARTS = ("dw_start", "pw_exp", "dw_mid", "pw_proj")
_LAYERS = [  # each convolution and its batch norm, in the order in which they run
    ("conv_stem", "bn1"),
    *((f"blocks.{at}.conv", f"blocks.{at}.bn1") for at in ("0.0", "0.1", "1.0", "1.1")),
    *((f"blocks.2.{n}.{p}.conv", f"blocks.2.{n}.{p}.bn") for n in range(6) for p in _PARTS),
]
_EPSILON = 1e-5


@torch.no_grad()
def start_from_imagenet(trunk: Trunk) -> None:
    try:
        weights = load_file(hf_hub_download(_REPOSITORY, "model.safetensors"))
    except OSError as error:
        raise InputError(
            f"cannot download {_REPOSITORY} ({type(error).__name__}); "
            "connect to the internet, or leave backbone.start at default"
        ) from error
    published = [(conv, norm) for conv, norm in _LAYERS if f"{conv}.weight" in weights]
    own = [layer for layer in trunk.modules() if isinstance(layer, nn.Conv2d)]
    for layer, (conv, norm) in zip(own, published, strict=True):
        scale = weights[f"{norm}.weight"] / (weights[f"{norm}.running_var"] + _EPSILON).sqrt()
        bias = weights[f"{norm}.bias"] - scale * weights[f"{norm}.running_mean"]
        weight = weights[f"{conv}.weight"] * scale[:, None, None, None]
        layer.load_state_dict({"weight": weight, "bias": bias})

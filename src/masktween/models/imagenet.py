"""The colours that trunks from ImageNet expect."""

import torch
from torch import Tensor

_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def normalized(images: Tensor) -> Tensor:
    """(batch, height, width, 3) bytes -> (batch, 3, height, width)."""
    mean, deviation = torch.tensor((_MEAN, _DEVIATION), device=images.device)
    return torch.permute((images / 255 - mean) / deviation, (0, 3, 1, 2))

"""What the two networks are built from."""

from torch import Tensor, nn
from torch.nn import functional


def conv(
    before: int, after: int, size: int = 3, stride: int = 1, gain: float = 1.0, padded: bool = True
) -> nn.Conv2d:
    """Scaled so that a network trains without normalisation, which costs a CPU dearly."""
    layer = nn.Conv2d(before, after, size, stride, (size - 1) // 2 * padded)
    nn.init.normal_(layer.weight, std=gain / (before * size * size) ** 0.5)
    assert layer.bias is not None
    nn.init.zeros_(layer.bias)
    return layer


def centred(planes: Tensor) -> Tensor:
    """(batch, height, width, planes) bytes -> (batch, planes, height, width) from -1 to 1."""
    return (planes.float() / 127.5 - 1).permute(0, 3, 1, 2)


def doubled(maps: Tensor) -> Tensor:
    return functional.interpolate(maps, scale_factor=2.0, mode="bilinear")

"""The first stages of MobileNetV4's small model, with its batch norms folded away."""

import torch
from torch import Tensor, nn

CHANNELS = (32, 32, 64, 96)  # at strides 2, 4, 8 and 16
_MEAN, _DEVIATION = (123.7, 116.3, 103.5), (58.4, 57.1, 57.4)  # ImageNet's, of bytes
_LAST_SPREAD = 12  # of the last stage's maps; the others' is near 1


def _conv(before: int, after: int, size: int = 1, stride: int = 1, groups: int = 1) -> nn.Conv2d:
    return nn.Conv2d(before, after, size, stride, size // 2, groups=groups)


def _depthwise(channels: int, size: int, stride: int = 1) -> nn.Conv2d:
    return _conv(channels, channels, size, stride, channels)


class _Residual(nn.Sequential):
    def forward(self, maps: Tensor) -> Tensor:
        change: Tensor = super().forward(maps)  # type: ignore[no-untyped-call]
        return maps + change


class Trunk(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self) -> None:
        super().__init__()
        relu = nn.ReLU(inplace=True)

        def bottleneck(before: int, size: int, stride: int) -> list[nn.Module]:
            return [_conv(before, 192), relu, _depthwise(192, size, stride), relu, _conv(192, 96)]

        self.stages = nn.ModuleList(
            (
                nn.Sequential(_conv(3, 32, 3, 2), relu),
                nn.Sequential(_conv(32, 32, 3, 2), relu, _conv(32, 32), relu),
                nn.Sequential(_conv(32, 96, 3, 2), relu, _conv(96, 64), relu),
                nn.Sequential(
                    _depthwise(64, 5),
                    *bottleneck(64, 5, 2),
                    *(_Residual(*bottleneck(96, 3, 1)) for _ in range(4)),
                    _Residual(_depthwise(96, 3), _conv(96, 384), relu, _conv(384, 96)),
                ),
            )
        )
        for name, values in (("mean", _MEAN), ("deviation", _DEVIATION)):
            self.register_buffer(name, torch.tensor(values)[:, None, None], persistent=False)

    def forward(self, pictures: Tensor) -> list[Tensor]:
        """(batch, side, side, 3) bytes -> the maps at each stride."""
        maps = [(pictures.float().permute(0, 3, 1, 2) - self.mean) / self.deviation]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        return [*maps[1:-1], maps[-1] / _LAST_SPREAD]

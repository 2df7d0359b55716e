"""The backbone: a ResNet with frozen batch norm, which sees each frame on its own."""

import cv2
import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models import get_model
from torchvision.ops import FrozenBatchNorm2d

from masktween.labels import Pixels, Size
from masktween.models.imagenet import normalized
from masktween.models.vistr.settings import NetworkSettings

STRIDES = (4, 8, 16, 32)
Features = list[Tensor]  # (frames, channels, height, width), at each stride


class _Norm(FrozenBatchNorm2d):  # type: ignore[misc]
    def forward(self, maps: Tensor) -> Tensor:
        """In one pass over the maps, where torchvision's makes two."""
        return functional.batch_norm(
            maps, self.running_mean, self.running_var, self.weight, self.bias
        )


class Trunk(nn.Module):
    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        self.resnet = get_model(settings.trunk, norm_layer=_Norm)
        deepest, self._thinning = self.resnet.fc.in_features, settings.thinning
        self.channels = [*(deepest // share // self._thinning for share in (8, 4, 2)), deepest]
        del self.resnet.fc
        for name, weight in self.resnet.named_parameters():
            is_early = name.startswith(("conv1", "layer1"))
            weight.requires_grad_(not settings.freezes_trunk and not is_early)
        self.resnet.to(memory_format=torch.channels_last)

    def forward(self, images: Tensor) -> Features:
        """Of (frames, height, width, 3) bytes."""
        net = self.resnet
        maps = [net.maxpool(net.relu(net.bn1(net.conv1(normalized(images)))))]
        for stage in net.layer1, net.layer2, net.layer3, net.layer4:
            maps.append(stage(maps[-1]))
        return [one.unflatten(1, (-1, self._thinning)).mean(2) for one in maps[1:-1]] + maps[-1:]


def input_size(size: Size, settings: NetworkSettings) -> Size:
    scale = min(settings.short_side / min(size), settings.long_side / max(size))
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def resized(pixels: Pixels, size: Size) -> Pixels:
    method = cv2.INTER_AREA if size[0] < len(pixels) else cv2.INTER_LINEAR
    return cv2.resize(pixels, size[::-1], interpolation=method)

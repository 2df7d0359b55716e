"""DeepLabv3, changed to give its features beside its mask (section 3.1.1)."""

from collections import OrderedDict

from torch import Tensor, nn
from torch.nn import functional
from torchvision.models import get_model
from torchvision.models.segmentation.deeplabv3 import ASPP

from masktween.models.imagenet import normalized
from masktween.models.thesis.settings import BackboneSettings


class Backbone(nn.Module):
    """Its parts are named as in torchvision's DeepLabV3, so that those weights load as they are."""

    def __init__(self, settings: BackboneSettings) -> None:
        super().__init__()
        self.backbone, channels = _trunk(settings)
        self.classifier = nn.Sequential(
            ASPP(channels, settings.atrous_rates, settings.features),
            nn.Conv2d(settings.features, settings.features, 3, padding=1, bias=False),
            nn.BatchNorm2d(settings.features),
            nn.ReLU(),
        )
        # Two classes under a softmax are one logit under a sigmoid.
        self.logit = nn.Conv2d(settings.features, 1, 1)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        """(batch, size, size, 3) bytes -> (batch, size, size) logits, and 1/8-size features."""
        features = self.classifier(self.backbone(normalized(crops)))
        logits = functional.interpolate(self.logit(features), crops.shape[1:3], mode="bilinear")
        return logits[:, 0], features


def _trunk(settings: BackboneSettings) -> tuple[nn.Sequential, int]:
    """A ResNet at an eighth of the resolution, and how many channels it gives."""
    resnet = get_model(settings.trunk)
    names = ["conv1", "bn1", "relu", "maxpool"]
    names += [f"layer{stage + 1}" for stage in range(settings.trunk_stages)]
    trunk = nn.Sequential(OrderedDict((name, getattr(resnet, name)) for name in names))
    # torchvision's own option for trading stride for dilation refuses ResNet-18.
    for depth, name in enumerate(names[6:], 1):
        for number, block in enumerate(getattr(resnet, name)):
            rate = 2 ** (depth if number else depth - 1)
            for convolution in block.modules():
                if isinstance(convolution, nn.Conv2d):
                    convolution.stride = (1, 1)
                    if convolution.kernel_size == (3, 3):
                        convolution.dilation = convolution.padding = (rate, rate)
    return trunk, resnet.fc.in_features >> (4 - settings.trunk_stages)

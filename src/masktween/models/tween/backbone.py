"""A U-Net over the whole object, which weighs the evidence cell by cell."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from masktween.models.tween import trunk
from masktween.models.tween.evidence import ALIGNED, CUES, PLANES, VOTES, WARPED
from masktween.models.tween.layers import centred, conv, doubled
from masktween.models.tween.matching import Matching

_WIDTHS = (24, 48, 64, 128)  # at strides 2, 4, 8 and 16


class _Block(nn.Module):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.first, self.second = conv(width, hidden, gain=1.4), conv(hidden, width, gain=0.3)

    def forward(self, maps: Tensor) -> Tensor:
        change: Tensor = self.second(self.first(maps).relu_())
        return (change + maps).relu_()


class _Matches(nn.Module):
    """What matching finds at strides 4 and 8."""

    def __init__(self) -> None:
        super().__init__()
        _, four, eight, sixteen = trunk.CHANNELS
        self.at_8, self.at_16 = conv(eight, 64, 1), conv(sixteen, 64, 1)
        self.at_4, self.narrow = conv(four, 21, 1), conv(64, 21, 1, gain=0.7)
        self.coarse, self.coarse_out = Matching(8, [2.0, 4.0]), conv(8, _WIDTHS[2], 1, gain=0.5)
        self.fine, self.fine_out = Matching(4, [4.5]), conv(4, _WIDTHS[1], 1, gain=0.5)

    def _features(self, maps: list[Tensor]) -> tuple[Tensor, Tensor]:
        coarse = self.at_8(maps[2]) + doubled(self.at_16(maps[3]))
        return self.at_4(maps[1]) + doubled(self.narrow(coarse)), coarse

    def forward(self, own: list[Tensor], others: list[Tensor], masks: Tensor) -> list[Tensor]:
        fine, coarse = zip(self._features(own), self._features(others), strict=True)
        return [
            self.fine_out(self.fine(*fine, masks)),
            self.coarse_out(self.coarse(*coarse, masks)),
        ]


class Backbone(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        two, four, eight, sixteen = _WIDTHS
        self.trunk = trunk.Trunk()
        self.matching = _Matches()
        self.cues = nn.Linear(CUES, two)
        self.down = nn.ModuleList(
            (
                conv(PLANES, two, 4, 2, 1.4),
                conv(two, four, 3, 2, 1.4),
                conv(four, eight, 3, 2),
                conv(eight, sixteen, 3, 2),
            )
        )
        self.looks = nn.ModuleList(
            conv(before, after, 1, gain=0.3)
            for before, after in zip(trunk.CHANNELS, _WIDTHS, strict=True)
        )
        self.blocks = nn.ModuleList(
            (
                nn.Identity(),
                _Block(four, 24),
                _Block(eight, eight),
                nn.Sequential(_Block(sixteen, 96), _Block(sixteen, 96)),
            )
        )
        self.narrow = nn.ModuleList(
            conv(before, after, 1) for before, after in zip(_WIDTHS[1:], _WIDTHS, strict=False)
        )
        self.up = nn.ModuleList((conv(two, two), _Block(four, 32), _Block(eight, eight)))
        # For each 2x2 cells, four logits and how far to trust each vote. At first it trusts flow.
        self.head = conv(two, 4 + len(VOTES), gain=0.01)
        assert self.head.bias is not None
        self.head.bias.data[4:] = torch.tensor([float(vote in WARPED) for vote in VOTES])

    def forward(self, planes: Tensor, pictures: Tensor, cues: Tensor) -> Tensor:
        """The fields of `Evidence`, in batches -> (batch, side, side) logits."""
        maps = inputs = centred(planes)
        own = self.trunk(planes[..., :3])
        with torch.no_grad():  # the trunk learns through the frame to fill, at a third of the cost
            others = self.trunk(pictures.flatten(0, 1))
        extras = [self.cues(cues)[..., None, None], *self.matching(own, others, inputs[:, ALIGNED])]
        skips = []
        for level, block in enumerate(self.blocks):
            maps = self.down[level](maps) + self.looks[level](own[level])
            maps = block((maps + extras[level] if level < len(extras) else maps).relu_())
            skips.append(maps)
        for level in (2, 1, 0):
            maps = self.up[level](skips[level] + doubled(self.narrow[level](maps)))
        verdict = self.head(maps.relu_())
        logits = functional.pixel_shuffle(verdict[:, :4], 2)[:, 0]
        return 2 * (logits + (doubled(verdict[:, 4:]) * inputs[:, VOTES]).sum(dim=1))

"""Instance sequence segmentation: from each slot's queries to its masks."""

from itertools import pairwise
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.ops import box_convert, roi_align

from masktween.labels import Size
from masktween.models.vistr.settings import Design, NetworkSettings
from masktween.models.vistr.transformer import HEADS
from masktween.models.vistr.trunk import STRIDES, Features

_GROWTH, _MARGIN = 1.25, 4  # of a window: times its box, and pixels more
_CHANNELS_3D = 12


def windows_of(boxes: Tensor, size: Size) -> Tensor:
    """Boxes as centre and size in shares of the frame -> left, top, right, bottom in pixels."""
    centres, sides = (boxes.detach().float() * boxes.new_tensor(size[::-1] * 2).float()).chunk(
        2, -1
    )
    corners: Tensor = box_convert(
        torch.cat((centres, _GROWTH * sides + _MARGIN), -1), "cxcywh", "xyxy"
    )
    return corners


def in_windows(maps: Tensor, sources: Tensor, windows: Tensor, cells: int, stride: int) -> Tensor:
    """For each of the (n, 4) windows, its part of the map that `sources` names."""
    # A ResNet's cell i lies over pixel i * stride, and not midway to the next.
    corners = (windows - 0.5) / stride + 0.5
    found: Tensor = roi_align(maps, torch.cat((sources[:, None], corners), 1), cells, aligned=True)
    return found


class Deformable(nn.Module):
    """A deformable 3 x 3 convolution. torchvision's gives the same, but is far slower on a CPU."""

    def __init__(self, before: int, after: int) -> None:
        super().__init__()
        self.offsets = nn.Conv2d(before, 18, 3, padding=1, bias=False)
        self.convolution = nn.Conv2d(before, after, 3)
        nn.init.zeros_(self.offsets.weight)

    def forward(self, maps: Tensor) -> Tensor:
        """Weighting and sampling are both linear, so each tap is weighted before it is moved."""
        count, _, rows, columns = maps.shape
        weights = self.convolution.weight.permute(2, 3, 0, 1).flatten(0, 2)[..., None, None]
        taps = functional.conv2d(maps, weights).reshape(count * 9, -1, rows, columns)
        down, right = self.offsets(maps).float().unflatten(1, (3, 3, 2)).unbind(3)
        steps, y, x = (torch.arange(n, device=maps.device) for n in (3, rows, columns))
        y = (down + steps.view(3, 1, 1, 1) + y[:, None] - 0.5) / rows
        x = (right + steps.view(3, 1, 1) + x - 0.5) / columns
        grid = torch.stack((x, y), -1).flatten(0, 2) * 2 - 1
        moved = functional.grid_sample(taps.float(), grid, align_corners=False)
        bias = cast(Tensor, self.convolution.bias)
        return moved.view(count, 9, -1, rows, columns).sum(1) + bias[:, None, None]


def _block(convolution: nn.Module, channels: int, groups: int = 8) -> nn.Module:
    return nn.Sequential(convolution, nn.GroupNorm(groups, channels), nn.ReLU())


class MaskHead(nn.Module):
    def __init__(self, settings: NetworkSettings, design: Design, laterals: list[int]) -> None:
        super().__init__()
        self._cells, width = settings.mask_window, settings.width
        self.of_queries, self.of_maps = nn.Linear(width, width), nn.Conv2d(width, width, 1)
        widths = [width + HEADS] * 2 + [width // 2**step for step in range(1, 5)]
        *plain, last = pairwise(widths)
        blocks = [_block(nn.Conv2d(a, b, 3, padding=1), b) for a, b in plain]
        self.first = nn.Sequential(*blocks[:2])
        self.finer = nn.ModuleList([*blocks[2:], _block(Deformable(*last), widths[-1])])
        self.laterals = nn.ModuleList(
            nn.Conv2d(a, b, 1) for a, b in zip(laterals[::-1], widths[2:], strict=False)
        )
        steps = list(pairwise([widths[-1], *[_CHANNELS_3D] * 3 * design.head_3d]))
        self.in_time = nn.Sequential(
            *(_block(nn.Conv3d(a, b, 3, padding=2, dilation=2), b, 4) for a, b in steps),
            nn.Conv3d(_CHANNELS_3D if steps else widths[-1], 1, 1),
        )

    def forward(
        self, queries: Tensor, encoded: Tensor, features: Features, windows: Tensor
    ) -> Tensor:
        """(tracks, frames, width) queries -> (tracks, frames, rows, columns) logits.

        They cover the frame at a stride of 4 or, with `mask_window`, their windows.
        """
        tracks, frames, width = queries.shape
        windows, own = windows.flatten(0, 1), torch.arange(tracks * frames, device=queries.device)

        def seen(maps: Tensor, stride: int) -> Tensor:
            """Maps for each frame, or each track and frame -> maps for each track and frame."""
            if not self._cells:
                return maps[own % len(maps)]
            cells = self._cells * STRIDES[0] // stride
            return in_windows(maps, own % len(maps), windows, cells, stride)

        keys = self.of_maps(encoded).unflatten(1, (HEADS, -1))
        asked = self.of_queries(queries).unflatten(2, (HEADS, -1)) * (width / HEADS) ** -0.5
        likeness = torch.einsum("nthc,thcyx->nthyx", asked, keys).flatten(0, 1)
        attention = likeness.flatten(1).softmax(dim=1).view(likeness.shape)
        maps = self.first(
            torch.cat([seen(one, STRIDES[-1]) for one in (features[-1], attention)], 1)
        )
        for level, block, lateral in zip((2, 1, 0), self.finer, self.laterals, strict=True):
            detail = seen(lateral(features[level]), STRIDES[level])
            maps = block(detail + functional.interpolate(maps, detail.shape[2:]))
        logits: Tensor = self.in_time(maps.unflatten(0, (tracks, frames)).transpose(1, 2))
        return logits[:, 0]

"""Learned matching, which finds a limb that has moved too far for optical flow."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def look_up(queries: Tensor, keys: Tensor, labels: Tensor, nearness: Tensor) -> Tensor:
    """Average the labels of the references' cells, weighted by likeness and by distance.

    The two grids share their middle, and distances count in the width of the keys'.
    queries (batch, heads, side, side, depth); keys (batch, heads, 2, wide, wide, depth);
    labels (batch, 2, wide, wide, n); nearness (heads,) -> (batch, heads * n, side, side)
    """
    side = queries.shape[2]
    asked, places = (_places(one, keys.shape[-2]) for one in (queries, keys))
    # -|p - q|^2 is 2 p.q - |q|^2 plus a constant, so distance rides along in three more channels.
    asking = functional.pad(2 * asked, (0, 1), value=-1.0) * nearness[:, None, None, None]
    offering = torch.cat((places, places.square().sum(dim=-1, keepdim=True)), dim=-1)
    queries = torch.cat((queries, asking.expand(*queries.shape[:-1], 3)), dim=-1).flatten(2, 3)
    keys = torch.cat((keys, offering.expand(*keys.shape[:-1], 3)), dim=-1).flatten(2, 4)
    found = (queries @ keys.transpose(2, 3)).softmax(dim=-1) @ labels.flatten(1, 3)[:, None]
    return torch.unflatten(found.transpose(1, 2).flatten(2), 1, (side, side)).permute(0, 3, 1, 2)


def quartered(masks: Tensor) -> Tensor:
    """(batch, 2, 2 * side, 2 * side) -> (batch, 2, side, side, 4)."""
    return torch.unflatten(functional.pixel_unshuffle(masks, 2), 1, (2, 4)).permute(0, 1, 3, 4, 2)


def _places(tokens: Tensor, unit: int) -> Tensor:
    side = tokens.shape[-2]
    line = (torch.arange(side, device=tokens.device, dtype=tokens.dtype) - (side - 1) / 2) / unit
    return torch.stack(torch.meshgrid(line, line, indexing="ij"), dim=-1)


class Matching(nn.Module):
    """Each cell looks up the labels of the references' cells that are like it, near or far."""

    def __init__(self, stride: int, nearness: list[float]) -> None:
        super().__init__()
        self.stride, self.heads = stride, len(nearness)
        self.sharpness = nn.Parameter(torch.full((self.heads,), 3.0))  # both are logarithms
        self.nearness = nn.Parameter(torch.tensor(nearness))

    def _tokens(self, maps: Tensor) -> Tensor:
        tokens = torch.unflatten(maps.permute(0, 2, 3, 1), -1, (self.heads, -1))
        return functional.normalize(tokens, dim=-1).permute(0, 3, 1, 2, 4)

    def forward(self, own: Tensor, others: Tensor, masks: Tensor) -> Tensor:
        """Four labels a head: one for each quarter of a cell."""
        queries = self._tokens(own) * self.sharpness.exp()[:, None, None, None]
        keys = torch.unflatten(self._tokens(others), 0, (-1, 2)).transpose(1, 2)
        labels = quartered(functional.avg_pool2d(masks, self.stride // 2))
        return look_up(queries, keys, labels, self.nearness.exp())

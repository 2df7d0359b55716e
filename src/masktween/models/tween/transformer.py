"""The boundary Transformer: the thesis's attention to manual masks, made sparse."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from masktween.models.attention import EncoderLayer
from masktween.models.tween import band
from masktween.models.tween.layers import centred, conv
from masktween.models.tween.matching import look_up, quartered

_WIDTH, _DEPTH = 32, 12
_TOKENS = band.TILE // 2  # a side; each stands for 2x2 cells


def _middle(maps: Tensor, side: int) -> Tensor:
    edge = (maps.shape[-1] - side) // 2
    return maps[..., edge : edge + side, edge : edge + side]


class BoundaryTransformer(nn.Module):
    """A tile's tokens attend to the references' tokens round them, and then to each other."""

    def __init__(self) -> None:
        super().__init__()
        self.embed = conv(band.PLANES, _WIDTH, 4, 2, 1.4, padded=False)
        self.spread = conv(_WIDTH, _WIDTH, gain=1.4, padded=False)
        self.appearance = conv(3, _DEPTH, 6, 2, padded=False)
        self.sharpness = nn.Parameter(torch.tensor(2.5))  # both are logarithms
        self.nearness = nn.Parameter(torch.tensor([3.0]))
        self.found = conv(4 + _DEPTH, _WIDTH, 1)
        self.before = conv(_WIDTH, _WIDTH, gain=1.4, padded=False)
        self.after = conv(_WIDTH, _WIDTH, gain=1.4, padded=False)
        self.positions = nn.Parameter(torch.randn(_TOKENS**2, _WIDTH))
        self.among = EncoderLayer(_WIDTH, 1, 2 * _WIDTH, 0.0)
        # For each of a token's four cells, a logit and how far to trust each vote.
        self.head = conv(2 * _WIDTH, 4 * (1 + len(band.VOTES)), 1, gain=0.01)

    def forward(self, tiles: Tensor) -> Tensor:
        """(tiles, side, side, planes) bytes -> (tiles, TILE, TILE) logits."""
        inputs = centred(tiles)
        maps = self.spread(self.embed(inputs[..., 1:-1, 1:-1]).relu_())  # _TOKENS + 4 a side
        maps = (maps + self.found(self._looked_up(inputs, _TOKENS + 4))).relu_()
        maps = self.after(self.before(maps).relu_()).relu_()
        tokens = self.among(maps.flatten(2).transpose(1, 2), self.positions)
        mixed = tokens.transpose(1, 2).unflatten(2, (_TOKENS, _TOKENS))
        verdict = functional.pixel_shuffle(self.head(torch.cat((maps, mixed), dim=1)), 2)
        votes = _middle(inputs, band.TILE)[:, band.VOTES]
        change = verdict[:, 0] + (verdict[:, 1:] * votes).sum(dim=1)
        return band.LOGIT_RANGE * votes[:, 0] + 2 * change

    def _looked_up(self, inputs: Tensor, side: int) -> Tensor:
        """The labels of the likest places in the references, and how they differ."""
        own, *others = (self.appearance(inputs[:, at : at + 3]) for at in band.PICTURES)
        own, theirs = _middle(own, side), torch.stack(others, dim=1).permute(0, 1, 3, 4, 2)
        labels = torch.cat((quartered(inputs[:, band.MASKS, 2:-2, 2:-2]), theirs), dim=-1)
        # Likeness is minus the squared difference, less what all the keys share.
        queries = functional.pad(2 * own.permute(0, 2, 3, 1), (0, 1), value=-1.0)
        keys = torch.cat((theirs, theirs.square().sum(dim=-1, keepdim=True)), dim=-1)
        sharpened = queries[:, None] * self.sharpness.exp()
        found = look_up(sharpened, keys[:, None], labels, self.nearness.exp())
        return torch.cat((found[:, :4], 4 * (found[:, 4:] - own)), dim=1)

"""The boundary Transformer (section 3.1.2): three frames and an outline in, the outline moved."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from masktween.models.attention import DecoderLayer, EncoderLayer, start_by_likeness
from masktween.models.position import grid_places, sine_positions
from masktween.models.thesis.outlines import Outlines
from masktween.models.thesis.settings import TransformerSettings


class Triplets(NamedTuple):
    """The keyframe before, the frame to fill and the keyframe after; or fewer, as in table 4.4."""

    features: Tensor  # (batch, frames, channels, height, width), at the backbone's resolution
    masks: Tensor  # (batch, frames, map, map): each frame's extra channel
    outlines: Outlines  # of the backbone's mask


class _Embedding(nn.Module):
    """A 1x1 convolution of features extended with their mask, at the map's resolution.

    It commutes with bilinear resizing, so the features go through it while they are still small.
    """

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.of_features = nn.Conv2d(features, width, 1)
        self.of_mask = nn.Parameter(torch.randn(width, 1, 1))

    def forward(self, features: Tensor, masks: Tensor) -> Tensor:
        maps = functional.interpolate(self.of_features(features), masks.shape[1:], mode="bilinear")
        return maps + self.of_mask * (2 * masks[:, None] - 1)


class BoundaryTransformer(nn.Module):
    def __init__(self, settings: TransformerSettings, features: int) -> None:
        super().__init__()
        self.settings = settings
        features = features if settings.input == "features" else 3
        layer = settings.width, settings.heads, settings.feed_forward, settings.dropout
        self.embed_tokens = _Embedding(features, settings.width)
        self.embed_queries = _Embedding(features, settings.width)
        self.encoder = nn.ModuleList(EncoderLayer(*layer) for _ in range(settings.encoders))
        self.decoder = nn.ModuleList(DecoderLayer(*layer) for _ in range(settings.decoders))
        self.offset = nn.Linear(settings.width, 2)
        start_by_likeness(self)
        # Untrained, it gives the backbone's outline back.
        nn.init.zeros_(self.offset.weight)
        nn.init.zeros_(self.offset.bias)

    def forward(self, triplets: Triplets) -> Outlines:
        features, masks, outlines = triplets
        batch, frames, size, _ = masks.shape
        features = features.float()

        maps = self.embed_tokens(features.flatten(0, 1), masks.flatten(0, 1))
        tokens_at = self._code(grid_places(frames, size, size).to(maps.device))
        tokens = maps.permute(0, 2, 3, 1).reshape(batch, -1, maps.shape[1]) + tokens_at
        for layer in self.encoder:
            tokens = layer(tokens, tokens_at)  # (batch, frames * map * map, width)

        places = outlines.points / size
        now = self.settings.middle
        middle = self.embed_queries(features[:, now], masks[:, now])
        sampled = functional.grid_sample(
            middle, 2 * places[:, None] - 1, padding_mode="border", align_corners=False
        )
        queries_at = self._code(functional.pad(places.flip(-1), (1, 0), value=(now + 0.5) / frames))
        queries = sampled[:, :, 0].transpose(1, 2) + queries_at  # (batch, points, width)
        for layer in self.decoder:
            queries = layer(queries, queries_at, tokens, tokens_at, ~outlines.valid)
        return outlines._replace(points=outlines.points + self.offset(queries))

    def _code(self, places: Tensor) -> Tensor:
        settings = self.settings
        return sine_positions(
            places, settings.width, settings.position_periods, settings.position_temperature
        )

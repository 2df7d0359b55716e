"""The encoder over every pixel of a clip, and the decoder of a query for each frame and slot."""

import torch
from torch import Tensor, nn

from masktween.models.attention import DecoderLayer, EncoderLayer
from masktween.models.position import grid_places, sine_positions
from masktween.models.vistr.settings import Design, NetworkSettings

HEADS = 8
_TEMPERATURE, _TIME_CHANNELS, _FADE = 10_000, 16, 4.0


class _Time(nn.Module):
    """What a network that starts from DETR is told of time.

    A code that starts at zero joins DETR's spatial one. Attention also fades with the time between
    two tokens, at a rate that each head learns, so the clip starts out as DETR on each frame.
    """

    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        self.code = nn.Parameter(torch.zeros(_TIME_CHANNELS, settings.width))
        self.log_fades = nn.Parameter(torch.full((3, settings.layers, HEADS, 1, 1), _FADE).log())

    def bias(self, attention: int, layer: int, apart: Tensor) -> Tensor:
        return -self.log_fades[attention, layer].exp() * apart


class ClipTransformer(nn.Module):
    def __init__(self, settings: NetworkSettings, design: Design) -> None:
        super().__init__()
        self._settings, self._design = settings, design
        layer = settings.width, HEADS, settings.feed_forward, settings.dropout
        self.encoder = nn.ModuleList(EncoderLayer(*layer) for _ in range(settings.layers))
        self.decoder = nn.ModuleList(DecoderLayer(*layer) for _ in range(settings.layers))
        self.norm = nn.LayerNorm(settings.width)
        for weight in self.parameters():
            if weight.ndim > 1:
                nn.init.xavier_uniform_(weight)
        frames = design.frames if design.queries in ("frame", "prediction") else 1
        slots = settings.slots if design.queries in ("instance", "prediction") else 1
        self.queries = nn.Parameter(torch.randn(frames, slots, settings.width))
        self.time = _Time(settings) if settings.start == "detr" else None

    def forward(self, maps: Tensor) -> tuple[Tensor, Tensor]:
        """The encoder's maps, shaped like `maps`; and (layers, frames, slots, width) of queries."""
        frames, width, *size = maps.shape
        slots = self._settings.slots
        tokens, tokens_at = maps.permute(0, 2, 3, 1).reshape(1, -1, width), self._places(maps)
        queries_at = self.queries[:frames].expand(frames, slots, width).reshape(1, -1, width)
        time = self.time if self._design.position and frames > 1 else None
        apart = _apart(frames, size[0] * size[1], slots, maps.device) if time else ()
        for number, layer in enumerate(self.encoder):
            tokens = layer(tokens, tokens_at, time and time.bias(0, number, apart[0]))
        queries, found = torch.zeros_like(queries_at), []
        for number, layer in enumerate(self.decoder):
            biases = [time.bias(kind, number, apart[kind]) for kind in (1, 2)] if time else []
            queries = layer(queries, queries_at, tokens, tokens_at, None, *biases)
            found.append(self.norm(queries).view(frames, slots, width))
        return tokens.view(frames, *size, width).permute(0, 3, 1, 2), torch.stack(found)

    def _places(self, maps: Tensor) -> Tensor:
        frames, width, rows, columns = maps.shape
        places = grid_places(frames, rows, columns).to(maps.device)
        if not self._design.position:
            return places.new_zeros(width)
        if not self.time:
            return sine_positions(places, width, 1, _TEMPERATURE)
        corners = places[:, 1:] + 0.5 / places.new_tensor((rows, columns))  # where DETR has them
        moments = sine_positions(places[:, :1] * frames, _TIME_CHANNELS, 0.25, 64)
        return sine_positions(corners, width, 1, _TEMPERATURE) + moments @ self.time.code


def _apart(frames: int, cells: int, slots: int, device: torch.device) -> tuple[Tensor, ...]:
    """In frames: among tokens, among queries, and from queries to tokens."""
    tokens, queries = (torch.arange(frames * n, device=device) // n for n in (cells, slots))
    slot = torch.arange(frames * slots, device=device) % slots
    among_queries = (queries[:, None] - queries).abs() * (slot[:, None] != slot)  # one object
    return (tokens[:, None] - tokens).abs(), among_queries, (queries[:, None] - tokens).abs()

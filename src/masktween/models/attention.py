"""DETR's post-norm layers: positions are added to the queries and keys of every attention."""

import torch
from torch import Tensor, nn


@torch.no_grad()
def start_by_likeness(network: nn.Module) -> None:
    """Make every attention's keys equal its queries, so that it begins by looking at what is alike.

    With positions added to both, that is what lies nearby, which is slow to learn from random.
    """
    for attention in network.modules():
        if isinstance(attention, nn.MultiheadAttention):
            to_queries, to_keys, _ = attention.in_proj_weight.chunk(3)
            to_queries *= 3 / attention.head_dim**0.25  # equally sharp at any width
            to_keys.copy_(to_queries)


class _Attention(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.attend = nn.MultiheadAttention(width, heads, batch_first=True)
        self.dropout = nn.Dropout(dropout)
        self.norm = nn.LayerNorm(width)

    def forward(
        self,
        tokens: Tensor,
        at: Tensor,
        memory: Tensor,
        memory_at: Tensor,
        padding: Tensor | None,
        bias: Tensor | None,
    ) -> Tensor:
        """`bias` is added to each head's logits."""
        found, _ = self.attend(tokens + at, memory + memory_at, memory, padding, False, bias)
        result: Tensor = self.norm(tokens + self.dropout(found))
        return result


class _FeedForward(nn.Module):
    def __init__(self, width: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(width, hidden),
            nn.ReLU(),
            nn.Dropout(dropout),
            nn.Linear(hidden, width),
            nn.Dropout(dropout),
        )
        self.norm = nn.LayerNorm(width)

    def forward(self, tokens: Tensor) -> Tensor:
        result: Tensor = self.norm(tokens + self.layers(tokens))
        return result


class EncoderLayer(nn.Module):
    def __init__(self, width: int, heads: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.among_tokens = _Attention(width, heads, dropout)
        self.feed_forward = _FeedForward(width, hidden, dropout)

    def forward(self, tokens: Tensor, at: Tensor, bias: Tensor | None = None) -> Tensor:
        result: Tensor = self.feed_forward(self.among_tokens(tokens, at, tokens, at, None, bias))
        return result


class DecoderLayer(nn.Module):
    def __init__(self, width: int, heads: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.among_queries = _Attention(width, heads, dropout)
        self.to_memory = _Attention(width, heads, dropout)
        self.feed_forward = _FeedForward(width, hidden, dropout)

    def forward(
        self,
        queries: Tensor,
        at: Tensor,
        memory: Tensor,
        memory_at: Tensor,
        padding: Tensor | None,
        bias: Tensor | None = None,
        memory_bias: Tensor | None = None,
    ) -> Tensor:
        queries = self.among_queries(queries, at, queries, at, padding, bias)
        result: Tensor = self.feed_forward(
            self.to_memory(queries, at, memory, memory_at, None, memory_bias)
        )
        return result

"""VisTR's position code: sines of time, row and column."""

import math

import torch
from torch import Tensor
from torch.nn import functional


def sine_positions(places: Tensor, channels: int, periods: float, temperature: float) -> Tensor:
    """(..., axes) places, such as t, y and x, from 0 to 1 -> (..., channels).

    The fastest wave has `periods` periods from 0 to 1, and the slowest nearly `temperature` times
    fewer. Channels that do not make up a sine and a cosine for each axis are zero.
    """
    waves = channels // (2 * places.shape[-1])
    steps = torch.arange(waves, device=places.device) / waves
    angles = places[..., None] * (2 * math.pi * periods / temperature**steps)  # (..., axes, waves)
    code = torch.stack((angles.sin(), angles.cos()), dim=-1).flatten(-3)
    return functional.pad(code, (0, channels - code.shape[-1]))


def grid_places(frames: int, height: int, width: int) -> Tensor:
    """The centre of each cell of a clip's maps, (frames * height * width, 3)."""
    return torch.cartesian_prod(*((torch.arange(n) + 0.5) / n for n in (frames, height, width)))

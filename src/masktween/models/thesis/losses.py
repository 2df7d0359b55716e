"""The Transformer's losses (section 2.6), in pixels of the feature map."""

from importlib.util import find_spec

import torch
from torch import Tensor

from masktween.models.thesis.outlines import Outlines

NEIGHBOURS = "pytorch3d" if find_spec("pytorch3d") else "torch"


def chamfer_loss(ours: Outlines, true: Outlines) -> Tensor:
    """Squared distances to the nearest point: both directions' means added, as in PyTorch3D."""
    forth, back = (
        start.mean((start.points - end.at(_nearest(start, end))).square().sum(dim=-1))
        for start, end in ((ours, true), (true, ours))
    )
    return (forth + back).mean()


def deviation_loss(ours: Outlines, true: Outlines) -> Tensor:
    """Penalise edges whose length strays from the true polygon's mean, so points move together."""
    strays = ours.edges() - true.mean(true.edges())[:, None]
    return ours.mean(strays.square()).clamp(min=1e-12).sqrt().mean()


@torch.no_grad()
def _nearest(start: Outlines, end: Outlines) -> Tensor:
    """For each point of `start`, the index of the nearest in `end`."""
    if NEIGHBOURS == "pytorch3d":
        from pytorch3d.ops import knn_points

        lengths = start.valid.sum(dim=1), end.valid.sum(dim=1)
        found: Tensor = knn_points(start.points, end.points, *lengths).idx[..., 0]
        return found
    distances = torch.cdist(start.points, end.points, compute_mode="donot_use_mm_for_euclid_dist")
    return distances.masked_fill(~end.valid[:, None], torch.inf).argmin(dim=-1)

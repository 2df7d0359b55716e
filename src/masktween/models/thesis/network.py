"""The backbone and the Transformer together, and what passes from one to the other."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from masktween.labels import Pixels
from masktween.models.folder import read_shape, write_shape
from masktween.models.thesis.backbone import Backbone
from masktween.models.thesis.outlines import Outlines, Polygons
from masktween.models.thesis.settings import ThesisShape, TransformerSettings
from masktween.models.thesis.transformer import BoundaryTransformer, Triplets
from masktween.models.weights import best_device, load_weights, save_weights


class ThesisNetwork(nn.Module):
    def __init__(self, shape: ThesisShape) -> None:
        super().__init__()
        self.shape = shape
        self.backbone = Backbone(shape.backbone)
        self.transformer = None
        if shape.transformer:
            self.transformer = BoundaryTransformer(shape.transformer, shape.backbone.features)

    @classmethod
    def load(cls, folder: Path) -> "ThesisNetwork":
        shape = read_shape(folder)
        assert isinstance(shape, ThesisShape)
        network = cls(shape)
        load_weights(network, folder)
        return network.to(best_device()).eval()

    def save(self, folder: Path) -> None:
        save_weights(self, folder)
        write_shape(folder, self.shape)

    @torch.no_grad()
    def look(self, crops: Pixels) -> tuple[Pixels, Tensor]:
        """The frozen backbone's probability maps, and the Transformer's input in half precision."""
        device = self.backbone.logit.weight.device
        logits, features = self.backbone(torch.from_numpy(crops).to(device))
        if (settings := self.shape.transformer) and settings.input == "image":
            images = torch.from_numpy(crops).permute(0, 3, 1, 2) / 127.5 - 1
            features = functional.adaptive_avg_pool2d(images, settings.map_size)
        return logits.sigmoid().cpu().numpy(), features.half().cpu()


class View(NamedTuple):
    """One frame of a triplet."""

    features: Tensor
    backbone: Pixels  # its probabilities, at the map's size
    manual: Pixels | None = None


def probability_map(probabilities: Pixels, map_size: int) -> Pixels:
    return cv2.resize(probabilities, (map_size, map_size), interpolation=cv2.INTER_LINEAR)


def batch_triplets(
    views: Sequence[Sequence[View]], outlines: Sequence[Polygons], settings: TransformerSettings
) -> Triplets:
    """The frames and channels that the settings ask for. A channel of one half adds nothing."""
    shown = [
        list(zip(own[1 - settings.middle :], settings.channels, strict=False)) for own in views
    ]
    blank = np.full((settings.map_size,) * 2, 0.5)
    masks = [[blank if kind == "none" else getattr(v, kind) for v, kind in own] for own in shown]
    return Triplets(
        torch.stack([torch.stack([view.features for view, _ in own]) for own in shown]),
        torch.from_numpy(np.array(masks, "f4")),
        Outlines.of(outlines),
    )

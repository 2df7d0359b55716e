"""The whole of VisTR. It takes one clip, of any size, and of any length up to its own."""

from pathlib import Path
from typing import NamedTuple

from torch import Tensor, nn
from torchvision.ops import MLP

from masktween.labels import Size
from masktween.models.folder import write_shape
from masktween.models.vistr.segmenting import MaskHead, windows_of
from masktween.models.vistr.settings import VistrShape
from masktween.models.vistr.transformer import ClipTransformer
from masktween.models.vistr.trunk import Features, Trunk
from masktween.models.weights import best_device, load_weights, save_weights


class Found(NamedTuple):
    """The first three have a row for each decoder layer, and are (layers, slots, frames, ...)."""

    classes: Tensor  # logits, of which the last is for no object
    boxes: Tensor  # centre and size, in shares of the frame
    queries: Tensor
    encoded: Tensor
    features: Features  # the last at the Transformer's width


class Vistr(nn.Module):
    def __init__(self, shape: VistrShape) -> None:
        super().__init__()
        self.shape, width = shape, shape.network.width
        self.trunk = Trunk(shape.network)
        self.project = nn.Conv2d(self.trunk.channels[-1], width, 1)
        self.transformer = ClipTransformer(shape.network, shape.design)
        self.classify = nn.Linear(width, len(shape.classes) + 1)
        self.locate = MLP(width, [width, width, 4])
        self.segment = MaskHead(shape.network, shape.design, self.trunk.channels[:-1])

    @classmethod
    def load(cls, folder: Path, shape: VistrShape) -> "Vistr":
        load_weights(network := cls(shape), folder)
        return network.to(best_device()).eval()

    def save(self, folder: Path) -> None:
        save_weights(self, folder)
        write_shape(folder, self.shape)

    def forward(self, features: Features) -> Found:
        """Of the trunk's features, which overlapping clips can share."""
        encoded, queries = self.transformer(projected := self.project(features[-1]))
        queries = queries.transpose(1, 2)
        last = encoded if self.shape.design.mask_features == "encoder" else projected
        boxes = self.locate(queries).float().sigmoid()
        return Found(self.classify(queries), boxes, queries, encoded, [*features[:-1], last])

    def masks(self, found: Found, slots: Tensor, size: Size) -> tuple[Tensor, Tensor | None]:
        """These slots' logits, and the windows that they cover unless it is the whole frame."""
        windows = windows_of(found.boxes[-1, slots], size)
        logits = self.segment(found.queries[-1, slots], found.encoded, found.features, windows)
        return logits, windows if self.shape.network.mask_window else None

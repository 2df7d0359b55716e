"""What VisTR must beat: DETR on each frame, with each box's ellipse as its mask."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from masktween.labels import Box, Mask, Patch, Rle, Size
from masktween.models.proposer import Tracklet
from masktween.models.vistr.detr import coco_rows, detr_weights
from masktween.models.vistr.network import Found, Vistr
from masktween.models.vistr.proposer import SHOWN, VistrProposer
from masktween.models.vistr.settings import Design, NetworkSettings, VistrShape
from masktween.models.weights import best_device

_DETR = {"start": "detr", "trunk": "resnet50", "width": 256, "feed_forward": 2048, "layers": 6}
_COCO_CLASSES = 91


@dataclass(frozen=True)
class Ellipses(VistrProposer):
    """Its windows are single frames, so linking joins its boxes by their overlap."""

    @classmethod
    def like(cls, settings: NetworkSettings, classes: list[str]) -> "Ellipses":
        """On frames of the same size. What COCO has no name for, any of its classes stands for."""
        rows = dict(zip(coco_rows("resnet50", classes), classes, strict=True))
        names = [rows.get(row, rows.get(None, "")) for row in range(_COCO_CLASSES)]
        own = settings.model_copy(update=_DETR | {"slots": 100})
        network = Vistr(VistrShape(network=own, design=Design(frames=1), classes=names))
        network.load_state_dict(network.state_dict() | detr_weights("resnet50"))
        return cls(network.to(best_device()).eval(), "detr", remembers=True)

    def _tracklets(self, found: Found, frames: dict[int, Size], size: Size) -> Iterator[Tracklet]:
        ((frame, own),) = frames.items()
        chances, classes = found.classes[-1, :, 0].softmax(dim=-1)[:, :-1].max(dim=-1)
        for chance, row, box in zip(chances.tolist(), classes, found.boxes[-1, :, 0], strict=True):
            if chance > SHOWN and (category := self.network.shape.classes[row]):
                x, y, w, h = box.cpu().numpy() * (own[::-1] * 2)
                rle = Rle.from_patch(_ellipse(Box(x - w / 2, y - h / 2, w, h)), *own)
                yield [Mask(frame, "", category, rle, self.name, chance)]


def _ellipse(box: Box) -> Patch:
    window = box.window()
    y, x = ((2 * np.arange(side) + 1) / side - 1 for side in (window.height, window.width))
    return Patch(window.left, window.top, np.add.outer(y**2, x**2) <= 1)

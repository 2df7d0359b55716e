"""Both networks in torch, which trains them and exports them for filling."""

import logging
import warnings
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from masktween.models.tween import band, evidence
from masktween.models.tween.backbone import Backbone
from masktween.models.tween.transformer import BoundaryTransformer
from masktween.storage import whole


class TweenNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.backbone, self.transformer = Backbone(), BoundaryTransformer()
        self.to(memory_format=torch.channels_last)


def export_backbone(backbone: Backbone, path: Path) -> None:
    batch, side = torch.export.Dim("batch"), 16 * torch.export.Dim("cells", min=2, max=32)
    inputs = (
        _bytes(3, 64, 64, evidence.PLANES),
        _bytes(3, 2, 64, 64, 3),
        torch.ones(3, evidence.CUES),
    )
    free = {0: batch, 1: side, 2: side}, {0: batch, 2: side, 3: side}, {0: batch}
    _export(backbone, inputs, free, path)


def export_transformer(transformer: BoundaryTransformer, path: Path) -> None:
    side = band.TILE + 2 * band.MARGIN
    inputs, free = (_bytes(3, side, side, band.PLANES),), ({0: torch.export.Dim("tiles")},)
    _export(transformer, inputs, free, path)


def _bytes(*shape: int) -> Tensor:
    return torch.zeros(shape, dtype=torch.uint8)


def _export(network: nn.Module, inputs: tuple[Tensor, ...], free: Any, path: Path) -> None:
    for talker in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(talker).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network.cpu().eval(), inputs, dynamic_shapes=free, verbose=False
        )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with the paths of this machine
    with whole(path) as draft:
        program.save(draft, external_data=False)

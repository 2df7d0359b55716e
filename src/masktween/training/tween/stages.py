"""The two stages, each from one model folder to the next."""

import shutil
from pathlib import Path

from masktween.datasets.index import Index
from masktween.errors import InputError
from masktween.models.folder import read_shape, write_shape
from masktween.models.tween import runtime
from masktween.models.tween.confidence import UNCALIBRATED
from masktween.models.tween.filler import TweenFiller
from masktween.models.tween.network import TweenNetwork, export_backbone, export_transformer
from masktween.models.tween.settings import BackboneSettings, TransformerSettings, TweenShape
from masktween.models.weights import load_weights, save_weights
from masktween.training.checkpoint import Epoch
from masktween.training.loop import Rig, fit
from masktween.training.tween.backbone import backbone_course, backbone_loss
from masktween.training.tween.calibration import calibrated
from masktween.training.tween.pretrained import start_from_imagenet
from masktween.training.tween.transformer import transformer_course, transformer_loss

_MASKS_A_TRIAL_GAP, _MAX_TRIAL_GAPS = 100, 80  # for the calibration


def train_backbone(
    index: Index, stage: BackboneSettings, start: Path | None, out: Path, rig: Rig
) -> list[Epoch]:
    """Without `start`, from ImageNet. A start's Transformer is kept for the next stage."""
    network, calibration = TweenNetwork(), UNCALIBRATED
    if start:
        calibration = _taken_up(network, start).calibration
    else:
        start_from_imagenet(network.backbone.trunk)
    course = backbone_course(network.backbone, index, stage)
    history = fit(network.backbone, backbone_loss, course, rig)
    save_weights(network, out)
    export_backbone(network.backbone, out / runtime.BACKBONE)
    write_shape(out, TweenShape(refines=False, calibration=calibration))
    return history


def train_transformer(
    index: Index, stage: TransformerSettings, earlier: Path, out: Path, rig: Rig
) -> list[Epoch]:
    network = TweenNetwork()
    shape = _taken_up(network, earlier).model_copy(update={"refines": True})
    backbone = runtime.Network(earlier / runtime.BACKBONE)
    course = transformer_course(network.transformer, backbone, index, stage)
    history = fit(network.transformer, transformer_loss, course, rig)
    save_weights(network, out)
    shutil.copyfile(earlier / runtime.BACKBONE, out / runtime.BACKBONE)
    export_transformer(network.transformer, out / runtime.TRANSFORMER)
    gaps = min(len(index.table) // _MASKS_A_TRIAL_GAP, _MAX_TRIAL_GAPS)
    calibration = calibrated(TweenFiller.load(out, shape, shape.kind), index, gaps)
    write_shape(out, shape.model_copy(update={"calibration": calibration}))
    return history


def _taken_up(network: TweenNetwork, folder: Path) -> TweenShape:
    shape = read_shape(folder)
    if not isinstance(shape, TweenShape):
        raise InputError(f"backbone.start names a {shape.kind} model; it must be a tween model")
    load_weights(network, folder)
    return shape

"""One stage of VisTR's training, from DETR's weights or from the stage before."""

from collections.abc import Callable
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from masktween.datasets.index import Index
from masktween.models.folder import WEIGHTS
from masktween.models.vistr.detr import coco_rows, detr_weights
from masktween.models.vistr.losses import hungarian_loss
from masktween.models.vistr.matching import Tracks
from masktween.models.vistr.network import Vistr
from masktween.models.vistr.remembering import Remembered
from masktween.models.vistr.settings import ClipStage, Stage
from masktween.models.vistr.trunk import Features
from masktween.training.checkpoint import Epoch
from masktween.training.loop import Course, Rig, fit
from masktween.training.stepped import Samples, shuffled
from masktween.training.vistr.clips import clip_samples

_DECAY, _CLIP, _DROP = 1e-4, 0.1, 0.1


def start(network: Vistr, earlier: Path | None) -> None:
    """Whatever has no counterpart of its shape stays random."""
    own, settings = network.state_dict(), network.shape.network
    if earlier:
        given = load_file(earlier / WEIGHTS)
        for weight in given.values():
            if weight.shape[2:] == (3, 3, 3):  # single frames have taught only its middle in time
                weight[:, :, ::2] = 0
    elif settings.start == "random":
        return
    else:
        given = detr_weights(settings.trunk)
        if settings.start == "detr-trunk":
            given = {name: value for name, value in given.items() if name.startswith("trunk.")}
        else:
            rows = [*coco_rows(settings.trunk, network.shape.classes), -1]
            for name in "classify.weight", "classify.bias":
                known = (
                    own[name][at] if row is None else given[name][row]
                    for at, row in enumerate(rows)
                )
                given[name] = torch.stack(list(known))
    if (queries := given.get(name := "transformer.queries")) is not None:
        given[name] = queries[:, : own[name].shape[1]].expand_as(own[name])
    fitting = {k: v for k, v in given.items() if k in own and v.shape == own[k].shape}
    network.load_state_dict(own | fitting)


def train_stage(network: Vistr, index: Index, stage: Stage, rig: Rig) -> list[Epoch]:
    shuffles = isinstance(stage, ClipStage) and stage.order == "random"
    samples = clip_samples(index, network.shape, stage.mirror, shuffles)
    return fit(network, clip_loss(network), vistr_course(network, samples, stage), rig)


def clip_loss(network: Vistr) -> Callable[[Vistr, list[tuple[Tensor, Tracks]]], Tensor]:
    """A batch's clips go through one by one, so they need not be of one size or length."""
    trunk: Callable[[Tensor], Features] = network.trunk
    if network.shape.network.freezes_trunk:
        trunk = Remembered(network.trunk)

    def loss(own: Vistr, batch: list[tuple[Tensor, Tracks]]) -> Tensor:
        return torch.stack([hungarian_loss(own, own(trunk(x)), true) for x, true in batch]).mean()

    return loss


def vistr_course(network: Vistr, samples: Samples, stage: Stage) -> Course:
    shares = {
        "trunk.": stage.trunk_share,
        "project.": stage.encoder_share,
        "transformer.encoder.": stage.encoder_share,
        "transformer.time.": stage.fresh_share if network.shape.design.frames > 1 else 0,
        "segment.": stage.fresh_share,
        "": 1.0,
    }
    groups: dict[float, list[Tensor]] = {}
    for name, weight in network.named_parameters():
        share = next(value for part, value in shares.items() if name.startswith(part))
        if weight.requires_grad_(weight.requires_grad and share > 0).requires_grad:
            groups.setdefault(share, []).append(weight)
    listed = [{"params": weights, "share": share} for share, weights in groups.items()]
    return Course(
        *shuffled(samples, stage.batch_size, stage.epoch_samples),
        # Under fp16, Lightning cannot clip the gradients of a fused optimiser.
        optimizer=torch.optim.AdamW(
            listed, weight_decay=_DECAY, fused=not torch.cuda.is_available()
        ),
        rate=lambda done: stage.learning_rate * (_DROP if done >= stage.drop_after else 1),
        epochs=stage.epochs,
        patience=stage.epochs,
        clip=_CLIP,
    )

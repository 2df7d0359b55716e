"""The first stage: DeepLabv3 learns to segment one crop."""

import numpy as np
from torch import Tensor
from torch.nn import functional
from torch.utils.data import Dataset

from masktween.datasets.index import Index
from masktween.datasets.splits import held_out
from masktween.labels import Pixels
from masktween.models.thesis.backbone import Backbone
from masktween.models.thesis.network import ThesisNetwork
from masktween.models.thesis.settings import BackboneSettings
from masktween.training.checkpoint import Epoch
from masktween.training.loop import Rig, fit
from masktween.training.stepped import Samples, stepped
from masktween.training.thesis.crops import Crops
from masktween.training.thesis.pretrained import start_from_pretrained


class _Pairs(Dataset[tuple[Pixels, Pixels]]):
    def __init__(self, crops: Crops, settings: BackboneSettings) -> None:
        self._crops, self._settings = crops, settings

    def __getitem__(self, number: int) -> tuple[Pixels, Pixels]:
        mask = self._crops.mask(number, self._settings.crop_size, self._settings.mask_resize)
        return self._crops.image(number), mask


def backbone_samples(index: Index, settings: BackboneSettings) -> Samples:
    crops = Crops(index, settings.crop_size)
    late = held_out(index.table).to_numpy()
    train = crops.with_mirrored(np.flatnonzero(~late).tolist(), settings.mirror)
    return Samples(_Pairs(crops, settings), train, np.flatnonzero(late).tolist())


def backbone_loss(backbone: Backbone, batch: tuple[Tensor, Tensor]) -> Tensor:
    crops, masks = batch
    return functional.binary_cross_entropy_with_logits(backbone(crops)[0], masks)


def train_backbone(network: ThesisNetwork, index: Index, rig: Rig | None = None) -> list[Epoch]:
    settings = network.shape.backbone
    start_from_pretrained(network.backbone, settings)
    course = stepped(network.backbone, backbone_samples(index, settings), settings)
    return fit(network.backbone, backbone_loss, course, rig)

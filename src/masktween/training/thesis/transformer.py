"""The second stage: with the backbone frozen, the Transformer learns to move its outlines."""

import logging
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from masktween.datasets.index import Index
from masktween.datasets.splits import held_out
from masktween.models.thesis import losses
from masktween.models.thesis.network import ThesisNetwork, View, batch_triplets, probability_map
from masktween.models.thesis.outlines import FINE, Outlines, Polygons, trace
from masktween.models.thesis.settings import TransformerSettings
from masktween.models.thesis.transformer import BoundaryTransformer, Triplets
from masktween.training.checkpoint import Epoch
from masktween.training.loop import Rig, fit
from masktween.training.stepped import Samples, stepped
from masktween.training.thesis.crops import Crops, scratch_array

log = logging.getLogger(__name__)
_Sample = tuple[Sequence[View], Polygons, Polygons]  # a triplet, the first guess and the truth
_LOOK_AT_ONCE = 16


class _Triplets(Dataset[_Sample]):
    """Numbered as the crop in the middle. The backbone is frozen, so it sees each crop once."""

    def __init__(
        self,
        network: ThesisNetwork,
        crops: Crops,
        neighbours: dict[int, tuple[int, int]],
        settings: TransformerSettings,
    ) -> None:
        self._neighbours, self._settings = neighbours, settings
        size, count = settings.map_size, crops.rows * (1 + settings.mirror)
        _, (one,) = network.look(crops.image(0)[None])
        self._features = scratch_array((count, *one.shape), np.float16)
        self._manual = scratch_array((count, size, size), np.float16)
        self._guessed = scratch_array((count, size, size), np.float16)
        self._outlines: dict[int, tuple[Polygons, Polygons]] = {}
        needed = sorted({*neighbours, *(other for pair in neighbours.values() for other in pair)})
        for start in range(0, len(needed), _LOOK_AT_ONCE):
            numbers = needed[start : start + _LOOK_AT_ONCE]
            probabilities, features = network.look(np.stack([crops.image(n) for n in numbers]))
            self._features[numbers] = features.numpy()
            for number, chances in zip(numbers, probabilities, strict=True):
                self._manual[number] = crops.mask(number, size, settings.mask_resize)
                self._guessed[number] = probability_map(chances, size)
                truth = trace(crops.mask(number, size * FINE, "bilinear"), size)
                self._outlines[number] = trace(chances, size, settings.queries), truth

    def __getitem__(self, number: int) -> _Sample:
        before, after = self._neighbours[number]
        views = [
            View(torch.from_numpy(self._features[n]), self._guessed[n], self._manual[n])
            for n in (before, number, after)
        ]
        return views, *self._outlines[number]

    def collate(self, samples: list[_Sample]) -> tuple[Triplets, Outlines]:
        views, guesses, truths = zip(*samples, strict=True)
        return batch_triplets(views, guesses, self._settings), Outlines.of(truths)


def transformer_samples(
    network: ThesisNetwork, index: Index, settings: TransformerSettings
) -> Samples:
    """A mask's neighbours are its track's previous and next appearance, even across a gap."""
    crops = Crops(index, network.shape.backbone.crop_size)
    neighbours = {}
    for rows in index.table.groupby(["clip", "track"]).indices.values():
        for side in [rows, rows + crops.rows][: 1 + settings.mirror]:
            for before, middle, after in zip(side, side[1:], side[2:], strict=False):
                neighbours[int(middle)] = int(before), int(after)
    middles = index.table.iloc[sorted(number for number in neighbours if number < crops.rows)]
    late = held_out(middles)
    train = crops.with_mirrored(middles.index[~late].tolist(), settings.mirror)
    dataset = _Triplets(network, crops, neighbours, settings)
    return Samples(dataset, train, middles.index[late].tolist(), dataset.collate)


def transformer_loss(transformer: BoundaryTransformer, batch: tuple[Triplets, Outlines]) -> Tensor:
    """Equation 3.2."""
    triplets, true = batch
    ours = transformer(triplets)
    weight = transformer.settings.deviation_weight
    return losses.chamfer_loss(ours, true) + weight * losses.deviation_loss(ours, true)


def train_transformer(network: ThesisNetwork, index: Index, rig: Rig | None = None) -> list[Epoch]:
    transformer = network.transformer
    assert transformer, "the network's shape has no Transformer"
    log.info("Chamfer loss: nearest neighbours by %s", losses.NEIGHBOURS)
    samples = transformer_samples(network, index, transformer.settings)
    course = stepped(transformer, samples, transformer.settings)
    return fit(transformer, transformer_loss, course, rig)

"""Overfit the `thesis` recipe, at its published size, to three triplets of one car.

python benchmarks/overfit.py KITTI_MOTS

Only the schedules, batch norm's momentum and the starting weights differ from the recipe's.
"""

import logging
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import torch

from masktween.datasets.index import Index
from masktween.datasets.source import Source
from masktween.filling import fill_clip
from masktween.labels import Clip
from masktween.metrics.masks import score_mask
from masktween.models.thesis.filler import ThesisFiller
from masktween.models.thesis.network import ThesisNetwork
from masktween.models.thesis.settings import ThesisShape
from masktween.recipes import resolve
from masktween.steps.preprocess import preprocess
from masktween.training.loop import fit
from masktween.training.stepped import stepped
from masktween.training.thesis.backbone import backbone_loss, backbone_samples
from masktween.training.thesis.pretrained import start_from_pretrained
from masktween.training.thesis.transformer import transformer_loss, transformer_samples

MIDDLES = [1, 2, 3]
BACKBONE = {"weights": "imagenet", "learning_rate": 1e-3, "batch_size": 3, "epoch_samples": 24}
TRANSFORMER = {"learning_rate": 5e-4, "batch_size": 1, "epoch_samples": 18}
BOTH = {"epochs": 4, "halve_every": 3, "mirror": False}


def five_frames_of_one_car(data: str) -> Index:
    with tempfile.TemporaryDirectory() as folder:
        preprocess([Source.resolve(data)], Path(folder))
        index = Index.read(Path(folder)).usable("train", ["car"])
    tracks = index.table.groupby(["clip", "track"])
    rows = next(rows for _, rows in tracks if len(rows) >= 5 and rows["w"][:5].min() > 60)
    return replace(index, table=rows[:5].reset_index(drop=True))


def accuracy(filler: ThesisFiller, index: Index) -> str:
    _, clip, frames = next(index.clips())
    scores = []
    for middle in MIDDLES:
        before, true, after = clip.masks[middle - 1 : middle + 2]
        done = fill_clip(filler, frames, Clip((before, after)), {true.key: true.rle.box()})
        scores.append(score_mask(done.filled[0].rle, true.rle)[:2])
    return "J {:.1f}, F {:.1f}".format(*torch.tensor(scores).mean(dim=0))


def main(data: str) -> None:
    torch.manual_seed(0)
    changes = {"backbone": BOTH | BACKBONE, "transformer": BOTH | TRANSFORMER}
    settings, index = (
        resolve({"recipe": "thesis", **changes}).settings,
        five_frames_of_one_car(data),
    )
    network = ThesisNetwork(
        ThesisShape(backbone=settings.backbone, transformer=settings.transformer)
    )
    filler = ThesisFiller(network, "overfitted", smooths=False)

    start_from_pretrained(network.backbone, settings.backbone)
    for layer in network.backbone.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1.0  # each batch is all of the data, and there are too few to average
    samples = backbone_samples(index, settings.backbone)._replace(train=MIDDLES, holdout=MIDDLES)
    fit(network.backbone, backbone_loss, stepped(network.backbone, samples, settings.backbone))
    print("backbone:", accuracy(replace(filler, refines=False), index), flush=True)

    samples = transformer_samples(network, index, settings.transformer)
    samples = samples._replace(train=MIDDLES, holdout=MIDDLES)
    course = stepped(network.transformer, samples, settings.transformer)
    fit(network.transformer, transformer_loss, course)
    print("with the Transformer:", accuracy(filler, index))


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("masktween.training").setLevel(logging.INFO)
    main(sys.argv[1])

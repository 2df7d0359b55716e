"""VisTR against DETR's own code, and on one clip until it knows it."""

import pytest
import torch
from transformers import DetrForObjectDetection

from masktween.datasets.index import Index
from masktween.datasets.runs import runs
from masktween.models.imagenet import normalized
from masktween.models.vistr.baseline import Ellipses
from masktween.models.vistr.network import Vistr
from masktween.models.vistr.proposer import VistrProposer
from masktween.models.vistr.settings import Design, VistrShape
from masktween.recipes import resolve
from masktween.recipes.proposals import score_proposers
from masktween.training.loop import fit
from masktween.training.vistr.clips import clip_samples
from masktween.training.vistr.stages import clip_loss, start, vistr_course

pytestmark = pytest.mark.integration


@torch.no_grad()
def test_from_detrs_weights_it_starts_out_as_detr(sample_index):
    ((_, _, frames), *_) = runs(Index.read(sample_index).usable("val", None))
    images = torch.stack([torch.tensor(frames[n]) for n in frames.numbers[:2]])
    theirs = DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50")(normalized(images))
    settings = resolve({"recipe": "vistr-small"}).settings.network
    baseline = Ellipses.like(settings, ["car"]).network
    found = baseline(baseline.trunk(images[:1]))
    assert torch.allclose(found.classes[-1, :, 0], theirs.logits[0], atol=0.01)
    start(
        network := Vistr(VistrShape(network=settings, design=Design(frames=2), classes=["car"])),
        None,
    )
    found = network.eval()(network.trunk(images))
    assert (found.boxes[-1].transpose(0, 1) - theirs.pred_boxes).abs().median() < 0.02
    assert (found.classes[-1].transpose(0, 1) - theirs.logits[..., [3, 91]]).abs().median() < 0.5


@pytest.mark.parametrize("window", [16, pytest.param(None, marks=pytest.mark.lengthy)])
def test_it_overfits_one_clip(sample_index, window):
    torch.manual_seed(0)
    stage = {"epochs": 4, "epoch_samples": 60, "drop_after": 3}
    recipe = resolve(
        {"recipe": "vistr-tiny", "network": {"mask_window": window}, "transformer": stage}
    )
    index = Index.read(sample_index).usable("train", None)
    index = index.only(index.table.query("clip == 'train-00' and frame < 4"))
    shape = VistrShape(network=recipe.settings.network, design=Design(frames=3), classes=["car"])
    samples = clip_samples(index, shape, False, False)
    samples = samples._replace(train=[0, 0], holdout=[0])
    network = Vistr(shape)
    fit(network, clip_loss(network), vistr_course(network, samples, recipe.settings.transformer))
    clip = list(runs(index.only(index.table.query("frame < 3"))))
    scores = score_proposers({"ours": VistrProposer(network, "ours")}, clip, "train")
    found = recipe.summaries(scores)["train"]["ours"]["all"]
    assert found["tracks"] > 1
    assert found["AP50"] > 90

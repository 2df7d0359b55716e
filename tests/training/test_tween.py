from dataclasses import replace
from itertools import chain

import numpy as np
import pytest
import timm
import torch

from masktween.datasets.index import STILLS, Index
from masktween.datasets.splits import held_out
from masktween.errors import InputError
from masktween.filling import fill_clip
from masktween.labels.hiding import hide
from masktween.metrics.tables import score_rows
from masktween.models.tween.backbone import Backbone
from masktween.models.tween.evidence import WARPED
from masktween.models.tween.settings import BackboneSettings
from masktween.models.tween.trunk import Trunk
from masktween.recipes import resolve
from masktween.steps.train import train
from masktween.training.stream import Stream
from masktween.training.tween import pretrained
from masktween.training.tween.backbone import backbone_course
from masktween.training.tween.calibration import calibrated
from masktween.training.tween.examples import draw
from masktween.training.tween.footage import Footage


@pytest.fixture(scope="module")
def index(sample_index):
    return Index.read(sample_index).usable("train", ["car"], stills=True)


@pytest.mark.parametrize("source", ["video", "stills", "generated"])
def test_the_references_of_an_example_tell_of_its_answer(index, source):
    rows = index.table[(index.table["source"] == STILLS) == (source == "stills")]
    footage, rng, overlaps = Footage(index.only(rows)), np.random.default_rng(0), []
    for _ in range(40):
        evidence, truth = draw(rng, footage, 64, 70, float(source == "generated"))
        assert all(one.shot.frame != evidence.target.frame for one in evidence.references)
        if truth:
            true, told = truth.mask(evidence.view) > 127, evidence.planes[..., WARPED[0]] > 127
            overlaps.append((true & told).sum() / (true | told).sum())
    assert 0.65 < np.median(overlaps) < 0.97


def test_only_the_chosen_masks_are_picked(index):
    late, rng = held_out(index.table), np.random.default_rng(0)
    footage = Footage(index, late)
    picked = {
        track.masks[at].rle.counts for track, at in (footage.pick(rng, 64) for _ in range(99))
    }
    assert len(footage) == late.sum()
    assert picked <= set(index.table["counts"][late])


def test_masks_that_are_all_too_thin_to_learn_from_are_refused(index):
    with pytest.raises(InputError, match="too little to train on"):
        backbone_course(Backbone(), index.only(index.table.assign(h=2.0)), BackboneSettings())


def test_a_resumed_course_has_the_batches_of_an_unbroken_one(index):
    stage = BackboneSettings(epochs=2, epoch_samples=4, batch_size=2)
    course = backbone_course(Backbone(), index, stage)
    unbroken, late = (Stream(course.batch, range(at, 2), course.steps, True) for at in (0, 1))
    first, second, resumed = (list(chain(*epoch)) for epoch in (unbroken, unbroken, late))
    assert len(second) == 8
    assert all(map(torch.equal, second, resumed))
    assert not torch.equal(first[0], second[0])


def test_the_trunk_computes_what_the_published_network_does(monkeypatch):
    torch.manual_seed(0)
    published = timm.create_model("mobilenetv4_conv_small", features_only=True)
    pictures, trunk = torch.randint(0, 256, (2, 64, 64, 3), dtype=torch.uint8), Trunk()
    inputs = (pictures.permute(0, 3, 1, 2) - trunk.mean) / trunk.deviation
    for _ in range(20):  # so that its batch norms have statistics
        published(inputs)
    monkeypatch.setattr(pretrained, "hf_hub_download", lambda *_: "")
    monkeypatch.setattr(pretrained, "load_file", lambda _: published.state_dict())
    pretrained.start_from_imagenet(trunk)
    for ours, theirs, scale in zip(
        trunk(pictures), published.eval()(inputs), (1, 1, 1, 12), strict=False
    ):
        assert torch.allclose(ours * scale, theirs, atol=1e-3)


def test_calibration_corrects_a_model_that_is_too_modest(index, tween):
    modest = replace(tween, calibration=[tween.calibration[0] - 2, *tween.calibration[1:]])
    video = index.only(index.table[index.table["source"] != STILLS])
    _, clip, frames = next(video.clips())
    task = hide(clip, 2)

    def bias(filler):
        filled = fill_clip(filler, frames, task.keyframes, task.boxes).filled
        overlaps = [row["J"] / 100 for row in score_rows(task, filled)]
        return np.mean([mask.confidence for mask in filled]) - np.mean(overlaps)

    assert bias(modest) < -0.1
    assert abs(bias(replace(tween, calibration=calibrated(modest, video, 30)))) < 0.02


def test_it_cannot_start_from_a_model_of_another_kind(sample_index, speck, tmp_path):
    with pytest.raises(InputError, match="must be a tween model"):
        train(resolve({}), "transformer", sample_index, speck, tmp_path, tmp_path)


@pytest.mark.parametrize("start", ["models:/refiner@champion", "models:/refiner/latest", "folder"])
def test_a_start_that_can_change_behind_the_cache_is_refused(start):
    with pytest.raises(InputError, match=r"backbone\.start"):
        resolve({"backbone": {"start": start}})

import base64

import mlflow
import numpy as np
import pytest
import torch

from masktween import api
from masktween.datasets.index import Index
from masktween.datasets.runs import runs
from masktween.datasets.source import Source
from masktween.models.folder import read_shape
from masktween.models.vistr import proposer
from masktween.models.vistr.settings import Design, VistrShape
from masktween.recipes import resolve
from masktween.settings import merged
from masktween.steps.evaluate import evaluate
from masktween.steps.gate import gate
from masktween.steps.preprocess import preprocess
from masktween.steps.register import Evidence, register
from masktween.steps.train import train
from masktween.training.vistr.clips import clip_samples
from tests.making import VISTR_SPECK, line, mask, write_sequence


@pytest.fixture
def index(tmp_path):
    """Of runs of 6 and 13 frames, with an ignored region."""
    for name in "0000", "0002":
        labels = write_sequence(tmp_path / "data", name, 20)
        lines = labels.read_text().splitlines(keepends=True)
        region = line(mask(8, y=30, track="10000")).replace(" 1 ", " 10 ", 1)
        labels.write_text("".join([*lines[:6], *lines[7:], region]))
    preprocess([Source.resolve(str(tmp_path / "data"))], tmp_path / "index")
    return tmp_path / "index"


def test_a_run_ends_where_a_frame_is_missing_and_keeps_its_ignored_regions(index):
    found = runs(Index.read(index).usable("val", None))
    assert [(r.name, len(r.clip.masks), len(r.clip.ignored)) for r in found] == [
        ("0002 from 0", 6, 0),
        ("0002 from 7", 13, 1),
    ]


@pytest.mark.parametrize("shuffles", [False, True])
def test_boxes_and_masks_agree_when_mirrored_or_shuffled(index, shuffles):
    network = resolve(VISTR_SPECK).settings.network
    shape = VistrShape(network=network, design=Design(frames=5), classes=["car"])
    samples = clip_samples(Index.read(index).usable("train", None), shape, True, shuffles)
    orders = set()
    for images, true in map(samples.dataset.__getitem__, samples.train):
        columns = true.masks[0].sum(dim=1).double()
        centres = (columns * (torch.arange(64) + 0.5)).sum(dim=1) / columns.sum(dim=1) / 64
        assert np.allclose(centres, true.boxes[0, :, 0])
        orders.add(tuple(images[:, 0, 0, 0].int().diff().tolist()))  # red is the frame's number
        assert images[:, 0, 0, 0].max() < 18  # the last two are held out
    assert (orders == {(1, 1, 1, 1)}) != shuffles


def test_it_is_trained_gated_and_registered_under_its_own_name(index, tmp_path, monkeypatch):
    monkeypatch.setattr(proposer, "SHOWN", 0.0)
    frames = {"backbone": {"epochs": 1, "epoch_samples": 4, "batch_size": 2}}
    recipe, model = resolve(merged(VISTR_SPECK, frames)), tmp_path / "model"
    train(recipe, "backbone", index, None, tmp_path / "first", tmp_path)
    train(recipe, "transformer", index, tmp_path / "first", model, tmp_path)
    assert read_shape(model).design.frames == 3
    report, out = tmp_path / "report.html", tmp_path / "evaluation"
    assert set(evaluate(recipe, index, model, out, report)["val"]["candidate"]) >= {"AP", "AR10"}
    gate(recipe, index, model, out, "code", tmp_path, verdict := tmp_path / "verdict.json")
    evidence = Evidence(index, report, model, out, report, verdict)
    outcome = register(recipe, evidence, "code", tmp_path, tmp_path / "outcome.json")
    assert (outcome.name, outcome.status) == ("masktween-proposer", "refused")
    assert "val has 1 clips" in outcome.reasons[0]

    uri, clip = "models:/masktween-proposer/1", tmp_path / "data" / "training" / "image_02" / "0002"
    done = api.propose(clip, tmp_path / "out.json", model=uri, workdir=tmp_path)
    with pytest.raises(api.InputError, match="cannot fill"):
        api.load_model(uri, tmp_path)
    served = mlflow.pyfunc.load_model(str(next(tmp_path.glob("mlartifacts/*/artifacts/model"))))
    images = [
        {"frame": int(p.stem), "image": base64.b64encode(p.read_bytes()).decode()}
        for p in clip.iterdir()
    ]
    (answer,) = served.predict([{"frames": images}])
    assert [(m.counts, m.version) for m in answer.masks] == [
        (m.rle.counts, "1") for m in done.clip.masks
    ]
    assert answer.masks

"""The papers' recipes at their published sizes, for one step of each stage."""

from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file

from masktween.datasets.index import Index
from masktween.models.thesis.network import ThesisNetwork
from masktween.models.thesis.settings import ThesisShape
from masktween.recipes import resolve
from masktween.steps.train import train

pytestmark = pytest.mark.integration


def test_both_stages_take_a_real_optimiser_step(sample_index, tmp_path):
    index = Index.read(sample_index)
    track = index.table.query("clip == 'train-00' and track == '1002' and frame < 5")
    replace(index, table=track).write(tmp_path)
    one_step = {"epochs": 1, "epoch_samples": 2, "batch_size": 2, "mirror": False}
    recipe = resolve(
        {
            "recipe": "thesis",
            "backbone": one_step | {"weights": "imagenet"},
            "transformer": one_step,
        }
    )
    train(recipe, "backbone", tmp_path, None, tmp_path / "first", tmp_path)
    train(recipe, "transformer", tmp_path, tmp_path / "first", tmp_path / "second", tmp_path)

    torch.manual_seed(recipe.settings.seed)
    untrained = ThesisNetwork(ThesisShape(backbone=recipe.settings.backbone)).state_dict()
    weights = load_file(tmp_path / "second" / "weights.safetensors")
    # Adam's first step moves a weight by the learning rate.
    moved = weights["backbone.logit.bias"] - untrained["backbone.logit.bias"]
    assert moved.abs().item() == pytest.approx(1e-5, rel=0.05)
    assert weights["transformer.offset.weight"].abs().max().item() == pytest.approx(1e-4, rel=0.05)
    assert weights["transformer.offset.weight"].shape == (2, 257)


@pytest.mark.parametrize("name", ["vistr-r50", "vistr-r101", "vistr-small"])
def test_vistr_takes_a_real_optimiser_step(sample_index, tmp_path, monkeypatch, name):
    """On small frames, and for ResNet-101 without its pretrained trunk."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    index = Index.read(sample_index)
    index.only(index.table.query("clip == 'train-00' and frame < 4")).write(tmp_path)
    network = {"short_side": 64} | ({"start": "random"} if name == "vistr-r101" else {})
    weights = []
    for rate in 1e-12, 1e-4:
        step = {"epochs": 1, "epoch_samples": 1, "learning_rate": rate, "mirror": True}
        recipe = resolve({"recipe": name, "network": network, "transformer": step})
        train(recipe, "transformer", tmp_path, None, tmp_path / "model", tmp_path)
        weights.append(load_file(tmp_path / "model" / "weights.safetensors"))
    moved = {key for key, one in weights[0].items() if (one - weights[1][key]).abs().max() > 1e-7}
    assert {"classify.weight", "project.weight", "segment.in_time.3.weight"} <= moved
    assert "trunk.resnet.layer1.0.conv1.weight" not in moved
    if name != "vistr-r101":
        assert ("trunk.resnet.layer2.0.conv1.weight" in moved) == (name == "vistr-r50")

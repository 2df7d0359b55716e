"""The `thesis` recipe at its published size, for one step of each stage."""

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

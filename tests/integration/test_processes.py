"""DDP, with two processes on the CPU."""

import logging
from functools import partial

import pytest
import torch

from masktween import api
from masktween.errors import InputError
from masktween.recipes import resolve
from masktween.settings import Schedule, merged
from masktween.steps.train import train
from masktween.training.loop import fit
from masktween.training.processes import in_processes, place
from masktween.training.stepped import Samples, stepped
from tests.making import SPECK

pytestmark = pytest.mark.integration


def fitted(batch_size):
    torch.manual_seed(0)
    layer, samples = torch.nn.Linear(3, 1), Samples(torch.randn(40, 3), [*range(32)], [32, 33])
    schedule = Schedule(
        epochs=3, patience=3, batch_size=batch_size, learning_rate=0.1, halve_every=1
    )
    fit(
        layer, lambda own, x: (own(x) - x[:, :1]).square().mean(), stepped(layer, samples, schedule)
    )
    return layer.weight.tolist()[0]


def refuses():
    if place()[0]:
        raise InputError("the second says no")
    torch.distributed.init_process_group("gloo", rank=0, world_size=2)  # and waits for it


def test_two_processes_train_what_one_does_with_both_their_batches():
    assert in_processes(partial(fitted, 4), 2) == pytest.approx(fitted(8), abs=1e-5)


def test_bad_input_in_any_process_ends_them_all():
    with pytest.raises(InputError, match="the second says no"):
        in_processes(refuses, 2)


@pytest.mark.parametrize(
    "settings",
    [SPECK, pytest.param({"backbone": {"epoch_samples": 32}}, marks=pytest.mark.lengthy)],
)
def test_the_step_writes_one_model_and_logs_once(
    sample_index, tmp_path, caplog, monkeypatch, settings
):
    monkeypatch.setattr(logging.getLogger("masktween"), "propagate", True)
    caplog.set_level(logging.INFO, "masktween")
    recipe = resolve(merged(settings, {"training": {"processes": 2}}))
    train(recipe, "backbone", sample_index, None, tmp_path / "model", tmp_path)
    assert [caplog.text.count(f"epoch {n} of at most") for n in (1, 2)] == [1, 1]
    assert api.load_model(tmp_path / "model").name
    assert sorted(path.name for path in tmp_path.rglob("*.safetensors")) == ["weights.safetensors"]

import contextlib
import errno
from pathlib import Path

import pytest
import torch

from masktween.errors import InputError
from masktween.settings import Schedule
from masktween.training.checkpoint import Checkpoint
from masktween.training.loop import Rig, fit
from masktween.training.stepped import Samples, stepped

SCHEDULE = Schedule(epochs=50, patience=2, batch_size=2, learning_rate=0.1, halve_every=4)
# Training pulls the bias from 0 towards 10, so it passes the held-out 0.3 on its way.
SAMPLES = Samples([torch.tensor(10.0)] * 2 + [torch.tensor(0.3)], train=[0, 1], holdout=[2])


def distance(layer, batch):
    return (layer.bias - batch).abs().mean()


def trained(loss=distance, checkpoint=None):
    layer = torch.nn.Linear(1, 1)
    torch.nn.init.zeros_(layer.bias)
    history = fit(layer, loss, stepped(layer, SAMPLES, SCHEDULE), Rig(checkpoint))
    return layer.bias.item(), [epoch[:4] for epoch in history]


def test_training_stops_early_and_keeps_the_best_epoch():
    bias, history = trained()
    assert [rate for *_, rate in history] == [0.1, 0.1, 0.1, 0.1, 0.05]
    assert bias == pytest.approx(0.3)


def test_a_loss_that_is_not_a_number_gives_no_model():
    with pytest.raises(InputError, match="diverged"):
        trained(lambda layer, _: layer.bias.sum() * torch.nan)


@pytest.mark.parametrize("epochs", [1, 4, 5])
def test_an_interrupted_training_goes_on_to_the_same_end(tmp_path, epochs):
    calls = []

    def counted(layer, batch):
        calls.append(batch)
        if len(calls) == 2 * epochs + 1 and epochs < 5:
            raise ConnectionError
        return distance(layer, batch)

    with contextlib.suppress(ConnectionError):
        trained(counted, Checkpoint(str(tmp_path), "saved"))
    assert trained(counted, Checkpoint(str(tmp_path), "saved")) == trained()
    assert len(calls) == 2 * 5 + (epochs < 5)


@pytest.mark.parametrize(
    "harm", [lambda b: b[:-40], lambda b: b[:-40] + bytes([b[-40] ^ 1]) + b[-39:], bytes]
)
def test_a_damaged_checkpoint_is_passed_over(tmp_path, harm):
    trained(lambda *given: -distance(*given), checkpoint := Checkpoint(str(tmp_path), "saved"))
    (tmp_path / "saved").write_bytes(harm((tmp_path / "saved").read_bytes()))
    assert (trained(checkpoint=checkpoint) == trained()) == (harm is not bytes)


def test_a_checkpoint_that_cannot_be_saved_does_not_end_the_training(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    assert trained(checkpoint=Checkpoint(str(tmp_path), "saved")) == trained()
    assert not list(tmp_path.iterdir())


def test_mixed_precision_computes_in_bf16_and_keeps_the_weights_in_fp32():
    layer, kinds = torch.nn.Linear(1, 1), set()

    def loss(layer, batch):
        kinds.add((guess := layer(batch[:, None])).dtype)
        return guess.float().square().mean()

    fit(layer, loss, stepped(layer, SAMPLES, SCHEDULE), Rig(precision="bf16"))
    assert (kinds, layer.weight.dtype) == ({torch.bfloat16}, torch.float32)

import pytest
import torch

from masktween.errors import InputError
from masktween.settings import Schedule
from masktween.training.loop import Samples, fit

SCHEDULE = Schedule(epochs=50, patience=2, batch_size=2, learning_rate=0.1, halve_every=4)
# Training pulls the bias from 0 towards 10, so it passes the held-out 0.3 on its way.
SAMPLES = Samples([torch.tensor(10.0)] * 2 + [torch.tensor(0.3)], train=[0, 1], holdout=[2])


def network():
    layer = torch.nn.Linear(1, 1)
    torch.nn.init.zeros_(layer.bias)
    return layer


def test_training_stops_early_and_keeps_the_best_epoch():
    layer = network()
    history = fit(layer, lambda net, batch: (net.bias - batch).abs().mean(), SAMPLES, SCHEDULE)
    assert [epoch.learning_rate for epoch in history] == [0.1, 0.1, 0.1, 0.1, 0.05]
    assert layer.bias.item() == pytest.approx(0.3)


def test_a_loss_that_is_not_a_number_gives_no_model():
    with pytest.raises(InputError, match="diverged"):
        fit(network(), lambda net, _: net.bias.sum() * torch.nan, SAMPLES, SCHEDULE)

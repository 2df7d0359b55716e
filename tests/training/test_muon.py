import pytest
import torch

from masktween.training.muon import Muon, orthogonal


@pytest.mark.parametrize("shape", [(16, 200), (200, 16)])
def test_a_step_keeps_its_directions_and_levels_their_sizes(shape):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    found = left.T @ orthogonal(left * torch.logspace(0, -2, 16) @ right) @ right.T
    assert ((found.diag() > 0.6) & (found.diag() < 1.25)).all()
    assert (found - found.diag().diag()).abs().max() < 0.01


def test_it_fits_a_convolution_and_its_bias():
    torch.manual_seed(0)
    true, ours = (torch.nn.Conv2d(12, 12, 3).to(memory_format=torch.channels_last) for _ in "ab")
    optimizer, losses = Muon(ours.parameters(), 0.01, 0), []
    for _ in range(120):
        inputs = torch.randn(4, 12, 8, 8)
        optimizer.zero_grad()
        losses.append((ours(inputs) - true(inputs).detach()).square().mean())
        losses[-1].backward()
        optimizer.step()
    assert losses[-1] < losses[0] / 100

import numpy as np
import pytest
import torch

from masktween.models.thesis import losses
from masktween.models.thesis.outlines import Outlines

SQUARE = np.array([[0, 0], [2, 0], [2, 2], [0, 2]], np.float32)


@pytest.fixture(params=["torch", "pytorch3d"], autouse=True)
def _neighbours(request, monkeypatch):
    pytest.importorskip(request.param)
    monkeypatch.setattr(losses, "NEIGHBOURS", request.param)


def clouds(*lengths):
    random = np.random.default_rng(sum(lengths))
    return Outlines.of([[random.uniform(-9, 64, (n, 2)).astype("f4")] for n in lengths])


def test_chamfer_is_squared_and_adds_both_directions():
    ours, true = Outlines.of([[SQUARE[:1]]]), Outlines.of([[SQUARE]])
    assert losses.chamfer_loss(ours, true).item() == 0 + (0 + 4 + 8 + 4) / 4


def test_padding_is_nobodys_neighbour():
    ours, true = clouds(3, 50), clouds(2, 70)
    alone = [
        losses.chamfer_loss(
            *(Outlines.of([[o.points[n][o.valid[n]].numpy()]]) for o in (ours, true))
        )
        for n in (0, 1)
    ]
    assert losses.chamfer_loss(ours, true).item() == pytest.approx(np.mean(alone))


def test_chamfer_has_pytorch3ds_value_and_gradient():
    theirs = pytest.importorskip("pytorch3d.loss").chamfer_distance
    ours, true = clouds(400, 17, 1), clouds(120, 300, 5)
    ours.points.requires_grad_()
    lengths = ours.valid.sum(1), true.valid.sum(1)
    found, expected = losses.chamfer_loss(ours, true), theirs(ours.points, true.points, *lengths)[0]
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(
        *(torch.autograd.grad(one, ours.points) for one in (found, expected))
    )


def test_deviation_measures_each_part_round_its_own_ring():
    ours, true = Outlines.of([[SQUARE, 2 * SQUARE + 50]]), Outlines.of([[SQUARE]])
    assert losses.deviation_loss(ours, true).item() == pytest.approx((4 * 2**2 / 8) ** 0.5)


def test_a_perfect_or_one_point_outline_has_a_finite_gradient():
    ours, true = (Outlines.of([[SQUARE], [SQUARE[:1]]]) for _ in range(2))
    ours.points.requires_grad_()
    losses.deviation_loss(ours, true).backward()
    assert ours.points.grad.isfinite().all()

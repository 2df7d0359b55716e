import numpy as np
import pytest
import torch

from masktween.models.tween import runtime
from masktween.models.tween.network import TweenNetwork
from masktween.models.tween.settings import SHIPPED
from masktween.models.weights import load_weights


def test_the_shipped_files_are_small_and_name_no_machine():
    contents = [path.read_bytes() for path in SHIPPED.iterdir()]
    assert sum(map(len, contents)) < 15e6
    assert not any(b"site-packages" in content or b"masktween/" in content for content in contents)


@pytest.mark.parametrize(
    ("name", "shapes"),
    [
        ("backbone", [(1, 64, 64, 16), (1, 2, 64, 64, 3), (1, 3)]),
        ("backbone", [(3, 128, 128, 16), (3, 2, 128, 128, 3), (3, 3)]),
        ("transformer", [(70, 32, 32, 16)]),
    ],
)
def test_what_fills_is_what_was_trained(name, shapes):
    network, rng = TweenNetwork().eval(), np.random.default_rng(0)
    load_weights(network, SHIPPED)
    inputs = [
        rng.integers(0, 256, shape, np.uint8) if len(shape) > 2 else rng.random(shape, np.float32)
        for shape in shapes
    ]
    with torch.inference_mode():
        trained = getattr(network, name)(*map(torch.from_numpy, inputs))
    assert np.allclose(runtime.Network(SHIPPED / f"{name}.onnx")(*inputs), trained, atol=0.01)

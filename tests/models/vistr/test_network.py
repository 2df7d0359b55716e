import numpy as np
import pytest
import torch

from masktween.models.vistr.network import Vistr
from masktween.models.vistr.proposer import _drawn
from masktween.models.vistr.remembering import Remembered
from masktween.models.vistr.segmenting import in_windows
from masktween.models.vistr.settings import Design, VistrShape
from masktween.recipes import resolve
from tests.making import HEIGHT, VISTR_SPECK, WIDTH, decode, rectangle


def built(settings, **design):
    shape = VistrShape(
        network=resolve(settings).settings.network, design=Design(**design), classes=[*"a" * 40]
    )
    return Vistr(shape).eval()


@pytest.mark.parametrize(("recipe", "millions"), [("vistr-r50", 57), ("vistr-r101", 76)])
def test_the_published_recipes_have_the_published_sizes(recipe, millions):
    with torch.device("meta"):
        network = built({"recipe": recipe})
    count = sum(weight.numel() for weight in network.parameters())
    assert count / 1e6 == pytest.approx(millions, rel=0.02)
    assert network.transformer.queries.shape == (36, 10, 384)


@pytest.mark.parametrize("position", [True, False])
def test_only_the_position_code_tells_the_order_of_frames(position):
    torch.manual_seed(0)
    network = built(VISTR_SPECK, frames=3, queries="instance", position=position)
    images = torch.randint(256, (3, 40, 70, 3), dtype=torch.uint8)
    forth, back = (network(network.trunk(own)).encoded for own in (images, images.flip(0)))
    assert torch.allclose(forth, back.flip(0), atol=1e-4) != position


def test_a_mask_comes_back_from_its_window_where_it_was():
    pixels, window = rectangle(20, 9, 17, 12), torch.tensor([[13.3, 4.6, 45.1, 27.2]])
    field = torch.from_numpy(pixels)[None, None].float() - 0.5
    logits = in_windows(field, torch.zeros(1), window, 64, 1)[0, 0].numpy()
    shares = window[0].numpy() / (WIDTH, HEIGHT, WIDTH, HEIGHT)
    assert np.array_equal(decode(_drawn(logits, shares, (HEIGHT, WIDTH))), pixels)


def test_remembered_features_are_those_of_these_weights_and_pixels(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    images = torch.randint(256, (2, 40, 70, 3), dtype=torch.uint8)
    for trunk in built(VISTR_SPECK).trunk, built(VISTR_SPECK).trunk:
        for own in images, images.flip(0):
            for kept, true in zip(Remembered(trunk)(own), trunk(own), strict=True):
                assert torch.allclose(kept, true, rtol=0.01, atol=0.01)
    assert len(list(tmp_path.rglob("*.safetensors"))) == 4

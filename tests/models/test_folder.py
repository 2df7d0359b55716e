import shutil

import pytest

from masktween.errors import InputError
from masktween.models.folder import load_filler
from masktween.models.thesis.network import ThesisNetwork
from masktween.models.tween.settings import SHIPPED


def test_saving_what_was_loaded_changes_no_byte(speck, tmp_path):
    ThesisNetwork.load(speck).save(tmp_path)
    for name in "model.json", "weights.safetensors":
        assert (tmp_path / name).read_bytes() == (speck / name).read_bytes()


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("model.json", b'"version": 1', b'"version": 2', "later masktween"),
        ("model.json", b'"features": 8', b'"features": 9', "another model"),
        ("weights.safetensors", b"{", b"", "damaged"),
    ],
)
def test_a_damaged_folder_is_explained(speck, tmp_path, name, old, new, cause):
    path = shutil.copytree(speck, tmp_path / "model") / name
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(InputError, match=cause):
        load_filler(path.parent)


@pytest.mark.parametrize("name", ["backbone.onnx", "transformer.onnx"])
@pytest.mark.parametrize("kept", [None, 0, 5000])
def test_a_network_that_is_missing_or_cut_short_is_named(tmp_path, name, kept):
    path = shutil.copytree(SHIPPED, tmp_path / "model") / name
    content = path.read_bytes()
    path.unlink()
    if kept is not None:
        path.write_bytes(content[:kept])
    with pytest.raises(InputError, match=f"{name}: missing, damaged"):
        load_filler(path.parent)

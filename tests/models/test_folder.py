import shutil

import pytest

from masktween.errors import InputError
from masktween.models.folder import load_filler
from masktween.models.thesis.network import ThesisNetwork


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

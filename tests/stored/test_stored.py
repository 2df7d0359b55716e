"""What each version of each stored format looked like, as the code of its time wrote it.

The networks' weights are constants, so that they pack small. For `tween`, see the one that ships.
"""

import shutil
from pathlib import Path

import pytest

from masktween import InputError, api
from masktween.datasets.index import Index
from masktween.datasets.loading import read_clip
from masktween.formats.stored import read_stored
from masktween.metrics.verdict import Verdict

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    shutil.unpack_archive(
        HERE / "folders.tar.xz", folder := tmp_path_factory.mktemp("stored"), filter="data"
    )
    return folder


@pytest.mark.parametrize(
    ("version", "classes"), [(1, ("car", "object")), (2, ("car",)), (3, ("car",))]
)
def test_an_index_opens_whole(unpacked, monkeypatch, version, classes):
    monkeypatch.chdir(unpacked)
    index = Index.read(unpacked / f"index-{version}")
    ((name, clip, frames),) = index.usable("val", None).clips()
    true = read_clip(Path("data", "instances_txt", "0002.txt"))
    assert (index.classes, name, clip.masks, frames[4][0, 0, 0]) == (classes, "0002", true.masks, 4)


def test_model_folders_open_and_run(unpacked, demo):
    done = api.fill(demo / "frames", demo / "keys.txt", demo / "a.txt", model=unpacked / "thesis-1")
    assert [mask.frame for mask in done.filled] == [1, 2, 3]
    found = api.propose(demo / "frames", demo / "b.txt", model=unpacked / "vistr-1").clip
    assert {(mask.frame, mask.category) for mask in found.masks} == {(n, "car") for n in range(5)}


def test_a_verdict_opens():
    assert read_stored(HERE / "verdict-1.json", Verdict).margins()[0].lower == 1


def test_a_ledger_opens_and_a_later_one_is_refused(tmp_path):
    assert [m.origin for m in read_clip(HERE / "filled.txt").masks][:2] == ["manual", "interpolate"]
    later = (HERE / "filled.txt.provenance").read_text().replace('"version":1', '"version":2')
    (tmp_path / "filled.txt.provenance").write_text(later)
    with pytest.raises(InputError, match="later masktween"):
        api.convert(shutil.copy(HERE / "filled.txt", tmp_path), tmp_path / "a.json")

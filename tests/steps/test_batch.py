"""Filling a bucket of clips, on a folder and on a stand-in for S3."""

import json
import shutil

import boto3
import pytest
from moto import mock_aws

from masktween import api
from masktween.datasets.loading import read_clip
from masktween.errors import StorageError
from masktween.formats.stored import read_stored
from masktween.steps.batch.plan import plan
from masktween.steps.batch.records import Batch, BatchReport
from masktween.steps.batch.shard import fill_shard
from masktween.storage import files_under, store_at
from masktween.storage.places import Folder


@pytest.fixture
def bucket(demo):
    """`c` has its labels as PNGs."""
    root = demo / "bucket"
    (root / "masks").mkdir(parents=True)
    for clip in "a", "b.1", "c":
        shutil.copytree(demo / "frames", root / "frames" / clip)
    for clip in "a", "b.1":
        shutil.copy(demo / "keys.txt", root / "masks" / f"{clip}.txt")
    api.convert(demo / "keys.txt", root / "masks" / "c")
    return root


@pytest.fixture(params=["folder", "s3"])
def root(request, bucket):
    if request.param == "folder":
        yield str(bucket)
        return
    with mock_aws():
        boto3.client("s3", region_name="us-east-1").create_bucket(Bucket="clips")
        for path in files_under(bucket):
            store_at("s3://clips").write(str(path.relative_to(bucket)), path.read_bytes())
        yield "s3://clips"


@pytest.fixture
def filled(root, tmp_path):
    def run(**options):
        places = {name: f"{root}/{name}" for name in ("frames", "masks", "out")}
        plan(Batch(**places, model="interpolate", **options), 1, tmp_path, tmp_path / "plan")
        fill_shard(tmp_path / "plan", 0, tmp_path, tmp_path / "report")
        return read_stored(tmp_path / "report", BatchReport)

    return run


def test_only_what_changed_is_filled_again(filled, root, demo):
    first, store = filled(), store_at(root)
    assert (first.filled, first.masks, first.failed) == (3, 9, {})
    api.fill(demo / "frames", demo / "keys.txt", demo / "one.txt", model="interpolate")
    assert store.read("out/b.1.txt") == (demo / "one.txt").read_bytes()
    assert filled().unchanged == 3
    store.write("masks/a.txt", (demo / "truth.txt").read_bytes())
    store.remove("out/c.json")
    assert (filled().filled, filled(extend=1).filled) == (2, 3)


def test_a_bad_clip_is_reported_and_the_others_are_filled(filled, root):
    store = store_at(root)
    store.write("masks/a.txt", b"0 1001 1 48")
    store.write("masks/lost.txt", b"")
    store.write("frames/c.mp4", b"")
    report = filled()
    assert (report.filled, list(report.failed)) == (1, ["a", "c", "lost"])
    assert report.failed["a"].startswith(f"{root}/masks/a.txt:1")
    assert "c and c.mp4" in report.failed["c"]
    assert "nothing of its name" in report.failed["lost"]


def test_an_output_that_someone_wrote_or_corrected_is_never_replaced(filled, root):
    store = store_at(root)
    store.write("out/a.txt", b"mine")
    assert list(filled().failed) == ["a"]
    store.write("out/b.1.txt", b"corrected")
    assert list(filled().failed) == ["a"]
    assert list(filled(extend=1).failed) == ["a", "b.1"]
    assert (store.read("out/a.txt"), store.read("out/b.1.txt")) == (b"mine", b"corrected")


@pytest.mark.parametrize("root", ["folder"], indirect=True)
@pytest.mark.parametrize("writes", range(4))
def test_a_shard_that_loses_its_store_fails_and_then_resumes(filled, monkeypatch, bucket, writes):
    left, write = [4 + writes], Folder.write

    def failing(*given):
        left[0] -= 1
        if left[0] == -1:
            raise StorageError("down")
        write(*given)

    monkeypatch.setattr(Folder, "write", failing)
    with pytest.raises(StorageError):
        filled()
    report = filled()
    assert (report.unchanged, report.filled, report.failed) == (1, 2, {})
    assert len(read_clip(bucket / "out" / "b.1.txt").manual().masks) == 2


def test_the_dag_joins_its_shards_reports(bucket, command, tmp_path, webhook):
    (bucket / "masks" / "b.1.txt").write_text("broken")  # alone in the second shard
    before = print
    places = bucket / "frames", "--masks", bucket / "masks", "--out", bucket / "out"
    status, said, _ = command("fill-all", *places, "--model=interpolate", "--workdir", tmp_path)
    assert (status, "Filled 6 masks in 2 clips" in said, "b.1.txt:1" in said) == (2, True, True)
    assert print is before
    assert list(json.loads((bucket / "out" / "report.json").read_text())["failed"]) == ["b.1"]
    assert [(post["event"], post["filled"], post["failed"]) for post in webhook] == [
        ("filled", 2, 1)
    ]

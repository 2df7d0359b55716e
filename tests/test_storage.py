import os
import re
from pathlib import Path

import boto3
import pytest
from moto import mock_aws

from masktween.datasets.source import Source
from masktween.errors import InputError
from masktween.storage import digest, files_under, localize, store_at, whole, write_text
from masktween.storage.cache import cached


def test_a_write_that_fails_leaves_the_old_file_and_no_scraps(tmp_path):
    def fail_halfway():
        with whole(tmp_path / "labels.txt") as draft:
            draft.write_text("half")
            raise OSError("disk full")

    write_text(tmp_path / "labels.txt", "old")
    with pytest.raises(OSError, match="disk full"):
        fail_halfway()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_hash_sees_names_and_contents_but_not_litter_or_place(tmp_path):
    def hashed(folder, files):
        for name, text in files.items():
            write_text(tmp_path / folder / name, text)
        return digest(tmp_path / folder)

    plain = hashed("a", {"x/1.txt": "one"})
    assert hashed("b", {"x/1.txt": "one", "x/.DS_Store": "", "Thumbs.db": ""}) == plain
    assert hashed("c", {"x/1.txt": "two"}) != plain
    assert hashed("d", {"x/2.txt": "one"}) != plain


def test_a_file_uri_names_its_folder(tmp_path):
    (tmp_path / "my data").mkdir()
    assert localize((tmp_path / "my data").as_uri()) == tmp_path / "my data"


@mock_aws
def test_s3_gives_the_hash_of_the_same_files_on_disk(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    s3 = boto3.client("s3", region_name="us-east-1")
    s3.create_bucket(Bucket="footage")
    for key in "set/x/1.txt", "set/x/", "set/../../escape.txt", "set-2/other.txt":
        s3.put_object(Bucket="footage", Key=key, Body=b"one")
    write_text(tmp_path / "local" / "x" / "1.txt", "one")
    assert digest(localize("s3://footage/set")) == digest(tmp_path / "local")
    assert not list(tmp_path.rglob("escape.txt"))

    s3.put_object(Bucket="footage", Key="set/x/1.txt", Body=b"two")
    assert (localize("s3://footage/set/") / "x" / "1.txt").read_text() == "two"
    for uri, cause in ("s3://footage/none", "no such folder"), ("s3://other/set", "NoSuchBucket"):
        with pytest.raises(InputError, match=cause):
            localize(uri)


@mock_aws
def test_s3_lists_past_its_first_page_and_tells_a_name_from_a_longer_one(tmp_path):
    s3 = boto3.client("s3", region_name="us-east-1")
    s3.create_bucket(Bucket="footage")
    for key in (*(f"{n:04}.txt" for n in range(1001)), "a/1.png", "a-2/1.png", ".hidden"):
        s3.put_object(Bucket="footage", Key=f"set/{key}", Body=b"one")
    store = store_at("s3://footage/set")
    assert store.names()[1000:] == ["1000.txt", "a", "a-2"]
    before = store.state("a")
    store.write("a-2/1.png", b"two")
    assert (store.state("a"), store.read("none")) == (before, None)
    assert list(files_under(store.fetched("a", tmp_path).parent)) == [tmp_path / "a" / "1.png"]


@pytest.mark.parametrize("uri", ["s3://k:pw@b/x", "dvc+https://pw@host/r@1#x", "ftp://u:pw@host"])
def test_an_address_with_a_password_is_refused_without_showing_it(uri):
    with pytest.raises(InputError, match="no credentials") as raised:
        localize(uri)
    assert "pw" not in str(raised.value)


@pytest.mark.parametrize(
    "uri", ["S3://clips", " s3://clips", "DVC+file:///r@1#x", "File:///clips", "https://[host/r"]
)
def test_a_mistyped_scheme_is_named(uri):
    with pytest.raises(InputError, match=re.escape(f"'{uri.partition('://')[0]}://' address")):
        localize(uri)


def test_a_file_address_names_the_whole_of_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "[take] #2").mkdir()
    for uri in folder.as_uri(), f"file://localhost{folder}", f"file://{folder.name}":
        assert localize(uri).resolve() == folder


def test_data_that_changes_during_a_run_is_not_used_under_its_old_hash(tmp_path):
    write_text(tmp_path / "1.txt", "one")
    source = Source.resolve(str(tmp_path))
    assert source.folder() == tmp_path
    write_text(tmp_path / "1.txt", "two")
    with pytest.raises(InputError, match="has changed"):
        source.folder()


def test_a_copy_that_has_long_gone_unused_is_cleared(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    old, used = (cached(name, Path.mkdir) for name in ("old", "used"))
    for folder in old, used:
        os.utime(folder, (0, 0))
    kept = {cached(name, Path.mkdir) for name in ("used", "new")}
    assert set(old.parent.iterdir()) == kept

import boto3
import pytest
from moto import mock_aws

from masktween.errors import InputError
from masktween.storage import digest, localize, whole, write_text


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

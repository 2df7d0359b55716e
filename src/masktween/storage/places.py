"""What an address names: a folder, a prefix on S3, or a folder at a revision of a DVC project."""

from pathlib import Path
from typing import Protocol
from urllib.parse import unquote

from masktween.errors import InputError
from masktween.storage.files import files_under, listing, value_digest, whole


class Store(Protocol):
    """A folder of named files and folders, here or on S3."""

    address: str

    def names(self) -> list[str]:
        """Of what lies directly in it, in order."""

    def state(self, name: str) -> str:
        """Changes whenever that file or folder does, and is quick to find."""

    def fetched(self, name: str, scratch: Path) -> Path:
        """Where it can be read: its own path, or that of a copy in `scratch`. It may not exist."""

    def read(self, name: str) -> bytes | None: ...

    def write(self, name: str, content: bytes) -> None:
        """Whole or not at all."""

    def remove(self, name: str) -> None: ...


class Folder:
    def __init__(self, path: Path) -> None:
        self.path, self.address = path, str(path.resolve())

    def names(self) -> list[str]:
        return [path.name for path in listing(self.path)]

    def state(self, name: str) -> str:
        path = self.path / name
        files = files_under(path) if path.is_dir() else [path] * path.exists()
        return value_digest([(f.name, (s := f.stat()).st_size, s.st_mtime_ns) for f in files])

    def fetched(self, name: str, scratch: Path) -> Path:
        return self.path / name

    def read(self, name: str) -> bytes | None:
        return (self.path / name).read_bytes() if (self.path / name).exists() else None

    def write(self, name: str, content: bytes) -> None:
        with whole(self.path / name) as draft:
            draft.write_bytes(content)

    def remove(self, name: str) -> None:
        (self.path / name).unlink(missing_ok=True)


def is_remote(uri: str) -> bool:
    """Whether any machine can read it. One with a password in it is refused, as it gets logged."""
    scheme, is_address, rest = uri.partition("://")
    if not is_address or scheme == "file":
        return False
    user = rest.partition("/")[0].rpartition("@")[0]
    is_known = scheme in ("s3", "dvc+https", "dvc+http", "dvc+ssh", "dvc+file")
    if not is_known or ":" in user or (user and scheme != "dvc+ssh"):
        raise InputError(
            f"cannot read this '{scheme}://' address; give a folder, file://FOLDER, "
            "s3://BUCKET/PREFIX or dvc+REPOSITORY@REVISION#FOLDER, with no credentials in it"
        )
    return True


def store_at(uri: str) -> Store:
    if not is_remote(uri):
        return Folder(_path(uri))
    if not uri.startswith("s3://"):
        raise InputError(f"{uri}: expected a folder or s3://BUCKET/PREFIX")
    from masktween.storage.s3 import Prefix

    return Prefix(uri)


def pinned(uri: str) -> str:
    """With a commit in place of a branch or tag, which may move."""
    if not (is_remote(uri) and uri.startswith("dvc+")):
        return uri
    from masktween.storage.revisions import Revision

    return str(Revision.parse(uri).pinned())


def localize(uri: str) -> Path:
    """The folder behind an address. What is remote is copied into the user's cache first."""
    if not is_remote(uri):
        if not (folder := _path(uri)).is_dir():
            raise InputError(f"{folder}: no such folder")
        return folder
    if uri.startswith("dvc+"):
        from masktween.storage.revisions import Revision

        return Revision.parse(uri).pinned().mirror()
    from masktween.storage.s3 import Prefix

    return Prefix(uri).mirror()


def _path(uri: str) -> Path:
    if not uri.startswith("file://"):
        return Path(uri)
    return Path(unquote(uri.replace("file://localhost/", "/", 1).removeprefix("file://")))

"""Data that is named by a DVC project's git repository, a revision and a folder."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from masktween.errors import InputError, StorageError
from masktween.storage.cache import cached

_ADDRESS = re.compile(r"dvc\+(\w+://[^/]*/[^@#]+)@([^#-][^#]*)#(.+)")


class Revision(NamedTuple):
    repository: str
    revision: str
    folder: str

    @classmethod
    def parse(cls, uri: str) -> "Revision":
        """
        >>> Revision.parse("dvc+ssh://git@example.com/team/clips.git@release/2#footage")
        Revision(repository='ssh://git@example.com/team/clips.git', revision='release/2', \
folder='footage')
        """
        if not (parts := _ADDRESS.fullmatch(uri)):
            raise InputError(f"{uri}: expected dvc+REPOSITORY@REVISION#FOLDER")
        return cls(*parts.groups())

    def __str__(self) -> str:
        return f"dvc+{self.repository}@{self.revision}#{self.folder}"

    def pinned(self) -> "Revision":
        if re.fullmatch("[0-9a-f]{40}", self.revision):
            return self
        with self._opened() as files:
            return self._replace(revision=files.repo.get_rev())

    def mirror(self) -> Path:
        def download(to: Path) -> None:
            with self._opened() as files:
                if not files.isdir(folder := f"/{self.folder.strip('/')}"):
                    raise InputError(f"{self}: no such folder")
                files.get(folder, str(to), recursive=True)

        return cached(self, download)

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        from dvc.api import DVCFileSystem

        try:
            yield DVCFileSystem(self.repository, rev=self.revision, skip_instance_cache=True)
        except InputError:
            raise
        except Exception as error:  # DVC, git and each kind of remote have errors of their own
            cause = f"{type(error).__name__}: {error}"
            raise StorageError(f"{self}: {cause}; check the address, and `dvc push`") from error

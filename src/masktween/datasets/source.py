"""A data set, named by where it lies and what it holds."""

from pathlib import Path

from masktween.errors import InputError
from masktween.settings import Section
from masktween.storage import digest, localize, pinned

SAMPLE_MARKER = "masktween-sample.txt"


class Source(Section):
    uri: str
    digest: str
    is_sample: bool = False

    @classmethod
    def resolve(cls, uri: str) -> "Source":
        folder = localize(uri := pinned(uri))
        return cls(uri=uri, digest=digest(folder), is_sample=(folder / SAMPLE_MARKER).is_file())

    def folder(self) -> Path:
        """What is made from it is cached under its hash, so it must still be the same."""
        if digest(folder := localize(self.uri)) != self.digest:
            raise InputError(f"{self.uri}: has changed since the run that hashed it began")
        return folder

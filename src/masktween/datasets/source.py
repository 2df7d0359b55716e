"""A data set, named by where it lies and what it holds."""

from masktween.settings import Section
from masktween.storage import digest, localize

SAMPLE_MARKER = "masktween-sample.txt"


class Source(Section):
    uri: str
    digest: str
    is_sample: bool = False

    @classmethod
    def resolve(cls, uri: str) -> "Source":
        folder = localize(uri)
        return cls(uri=uri, digest=digest(folder), is_sample=(folder / SAMPLE_MARKER).is_file())

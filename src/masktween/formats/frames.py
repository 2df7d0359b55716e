"""A clip's frames, decoded when they are asked for."""

import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from masktween.errors import InputError
from masktween.formats.images import SUFFIXES, Source, image_size, read_image
from masktween.labels import Pixels
from masktween.storage import listing

_RECENT = 8  # decoded frames that are kept, so that memory does not grow with the clip


def numbered(folder: Path, suffixes: tuple[str, ...] = SUFFIXES) -> dict[int, Path]:
    """A folder's images in order, by the last number in each name."""
    found: dict[int, Path] = {}
    for path in listing(folder):
        numbers = re.findall("[0-9]+", path.stem)
        if path.suffix.lower() not in suffixes or not numbers:
            continue
        number = int(numbers[-1])
        if number in found:
            raise InputError(
                f"{folder}: {found[number].name} and {path.name} are both frame {number}"
            )
        found[number] = path
    if not found:
        raise InputError(f"{folder}: holds no numbered images ({', '.join(suffixes)})")
    return dict(sorted(found.items()))


class Frames:
    def __init__(self, sources: Mapping[int, Source]) -> None:
        self.numbers = sorted(sources)
        self._sources = sources
        self._image = lru_cache(_RECENT)(lambda number: read_image(sources[number]))
        self._size = lru_cache(None)(lambda number: image_size(sources[number]))

    @classmethod
    def open(cls, folder: Path) -> "Frames":
        if folder.is_file():
            raise InputError(f"{folder}: expected a folder of frames, not a file")
        return cls(numbered(folder))

    def __contains__(self, number: int) -> bool:
        return number in self._sources

    def __getitem__(self, number: int) -> Pixels:
        return self._image(number)

    def size(self, number: int) -> tuple[int, int]:
        return self._size(number)

    def name(self, number: int) -> str:
        source = self._sources[number]
        return str(source) if isinstance(source, Path) else f"frame {number}"

"""A clip's frames, decoded when they are asked for."""

import re
import threading
from collections import OrderedDict
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from masktween.errors import InputError
from masktween.formats.images import SUFFIXES, Source, image_size, read_image
from masktween.labels import Pixels
from masktween.storage import listing

_KEPT_BYTES, _MIN_KEPT = 2**26, 8  # of decoded frames, so that memory does not grow with the clip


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


class _Decoding:
    def __init__(self, source: Source) -> None:
        self._source, self._lock = source, threading.Lock()
        self._image: Pixels | None = None

    def image(self) -> Pixels:
        with self._lock:
            if self._image is None:
                self._image = read_image(self._source)
            return self._image


class Frames:
    def __init__(self, sources: Mapping[int, Source]) -> None:
        self.numbers = sorted(sources)
        self._sources = sources
        self._recent: OrderedDict[int, _Decoding] = OrderedDict()
        self._lock = threading.Lock()
        self._size = lru_cache(None)(lambda number: image_size(sources[number]))

    @classmethod
    def open(cls, folder: Path) -> "Frames":
        if folder.is_file():
            raise InputError(f"{folder}: expected a folder of frames, not a file")
        return cls(numbered(folder))

    def __contains__(self, number: int) -> bool:
        return number in self._sources

    def __getitem__(self, number: int) -> Pixels:
        """Threads that ask for the same frame share one decoding."""
        with self._lock:
            decoding = self._recent.pop(number, None) or _Decoding(self._sources[number])
            self._recent[number] = decoding
        image = decoding.image()
        with self._lock:
            while len(self._recent) > max(_KEPT_BYTES // image.nbytes, _MIN_KEPT):
                self._recent.popitem(last=False)
        return image

    def get(self, number: int) -> Pixels | None:
        return self[number] if number in self._sources else None

    def read(self, number: int) -> Pixels:
        """Decode a frame without keeping it."""
        return read_image(self._sources[number])

    def size(self, number: int) -> tuple[int, int]:
        return self._size(number)

    def name(self, number: int) -> str:
        source = self._sources[number]
        return str(source) if isinstance(source, Path) else f"frame {number}"

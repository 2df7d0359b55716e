"""A clip's frames, decoded when they are asked for."""

import shutil
import threading
from collections import OrderedDict
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import cv2

from masktween.errors import InputError
from masktween.formats import naming
from masktween.formats.images import SUFFIXES, image_size, read_image
from masktween.labels import Pixels, Size
from masktween.storage import listing

if TYPE_CHECKING:  # PyAV is loaded only for a video
    from masktween.formats.video import Video

VIDEO_SUFFIXES = (
    ".mp4",
    ".mov",
    ".mkv",
    ".avi",
    ".webm",
    ".m4v",
    ".mpg",
    ".mpeg",
    ".ts",
    ".mts",
    ".wmv",
)
_KEPT_BYTES, _MIN_KEPT = 2**26, 8  # of decoded frames, so that memory does not grow with the clip


class Shown(NamedTuple):
    """A frame that has no file of its own."""

    pixels: Callable[[], Pixels]
    size: Size
    video: Path | None = None
    number: int = 0  # in the video


Source = Path | bytes | Shown


def images_in(folder: Path) -> list[Path]:
    return [path for path in listing(folder) if path.suffix.lower() in SUFFIXES]


def numbered(folder: Path, suffixes: tuple[str, ...] = SUFFIXES) -> dict[int, Path]:
    """A folder's files in order, by the last number in each name."""
    found: dict[int, Path] = {}
    for path in listing(folder):
        number = naming.number_in(path.name)
        if path.suffix.lower() not in suffixes or number is None:
            continue
        if number in found:
            raise InputError(
                f"{folder}: {found[number].name} and {path.name} are both frame {number}"
            )
        found[number] = path
    if not found:
        raise InputError(f"{folder}: holds no numbered files ({', '.join(suffixes)})")
    return dict(sorted(found.items()))


def _decoded(source: Source) -> Pixels:
    return source.pixels() if isinstance(source, Shown) else read_image(source)


class _Decoding:
    def __init__(self, source: Source) -> None:
        self._source, self._lock = source, threading.Lock()
        self._image: Pixels | None = None

    def image(self) -> Pixels:
        with self._lock:
            if self._image is None:
                self._image = _decoded(self._source)
            return self._image


class Frames:
    def __init__(self, sources: Mapping[int, Source], video: "Video | None" = None) -> None:
        self.numbers = sorted(sources)
        self.sources = sources
        self.video = video
        self._recent: OrderedDict[int, _Decoding] = OrderedDict()
        self._lock = threading.Lock()
        self._image_size = lru_cache(None)(image_size)

    @classmethod
    def open(cls, path: Path) -> "Frames":
        """A folder of numbered images, or a video file."""
        if not path.exists():
            raise InputError(f"{path}: no such folder or video file")
        if path.is_dir():
            return cls(numbered(path))
        from masktween.formats.video import Video

        video = Video(path)
        shown = (Shown(partial(video.picture, n), video.size, path, n) for n in range(len(video)))
        return cls(dict(enumerate(shown)), video)

    def renumbered(self, numbers: Mapping[int, int]) -> "Frames":
        """`numbers` gives, for each new number, the frame that it stands for."""
        return Frames(
            {new: self.sources[old] for new, old in numbers.items() if old in self}, self.video
        )

    def __contains__(self, number: int) -> bool:
        return number in self.sources

    def __getitem__(self, number: int) -> Pixels:
        """Threads that ask for the same frame share one decoding."""
        with self._lock:
            decoding = self._recent.pop(number, None) or _Decoding(self.sources[number])
            self._recent[number] = decoding
        image = decoding.image()
        with self._lock:
            while len(self._recent) > max(_KEPT_BYTES // image.nbytes, _MIN_KEPT):
                self._recent.popitem(last=False)
        return image

    def forget(self) -> None:
        """Let go of all that is decoded, so that memory does not grow with the number of clips."""
        self._recent.clear()
        if self.video:
            self.video.rest()

    def get(self, number: int) -> Pixels | None:
        return self[number] if number in self.sources else None

    def read(self, number: int) -> Pixels:
        """Decode a frame without keeping it."""
        return _decoded(self.sources[number])

    def size(self, number: int) -> Size:
        source = self.sources[number]
        return source.size if isinstance(source, Shown) else self._image_size(source)

    def name(self, number: int) -> str:
        source = self.sources[number]
        if isinstance(source, Shown) and source.video:
            return f"frame {source.number} of {source.video}"
        return str(source) if isinstance(source, Path) else f"frame {number}"

    def files(self) -> dict[int, Path]:
        return {number: one for number, one in self.sources.items() if isinstance(one, Path)}

    def save(self, number: int, folder: Path, name: str) -> None:
        """Put a frame into `folder`, unless `name` is anything but an image's bare name."""
        source, path = self.sources[number], folder / name
        if (
            name != naming.base(name)
            or not name.isprintable()
            or path.suffix.lower() not in SUFFIXES
        ):
            return
        if isinstance(source, Path):
            shutil.copyfile(source, path)
        else:
            path.write_bytes(cv2.imencode(path.suffix, self.read(number)[..., ::-1])[1].data)

"""Decoding one image, from a file or from bytes."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from masktween.errors import InputError
from masktween.labels import MAX_PIXELS, Pixels

Source = Path | bytes
SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp")
_DECODERS = ("PNG", "JPEG", "BMP", "TIFF", "WEBP")
_QUARTER_TURNS = (5, 6, 7, 8)
_FILTERS = threading.Lock()  # of warnings, which all threads share


@contextmanager
def opened(source: Source) -> Iterator[Image.Image]:
    name = source if isinstance(source, Path) else "an encoded frame"
    try:
        with (
            _FILTERS,
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
        ):
            file = source if isinstance(source, Path) else io.BytesIO(source)
            image = Image.open(file, formats=_DECODERS)
        with image:
            if image.width * image.height > MAX_PIXELS:
                raise InputError(f"{name}: larger than the limit of {MAX_PIXELS:,} pixels")
            yield image
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"{name}: cannot read the image: {error}") from error


def image_size(source: Source) -> tuple[int, int]:
    """Height and width as a viewer shows them, from the header alone."""
    with opened(source) as image:
        # A PNG's own getexif() decodes every pixel in search of a trailing tag.
        turn = Image.Image.getexif(image).get(ExifTags.Base.Orientation)
        return image.size if turn in _QUARTER_TURNS else (image.height, image.width)


def read_image(source: Source) -> Pixels:
    """8-bit RGB, oriented as a viewer shows it."""
    with opened(source) as image:
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith("I;16"):  # convert() would clip these to white
            return np.dstack([(np.asarray(image) >> 8).astype(np.uint8)] * 3)
        return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))

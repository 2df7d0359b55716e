"""Waves, noise and PNGs that come out the same everywhere, since `data.dvc` pins their hash.

IEEE 754 fixes the results of + - * / and sqrt, but not of sin, exp or pow, and compressors change
with the CPU and the release. So the sample uses only the former, and its PNGs are not compressed.
"""

import struct
import zlib
from typing import Any

import numpy as np

from masktween.labels import Pixels


def wave(turns: Any) -> Any:
    """Close to the sine of whole turns, made of two parabolas."""
    phase = 1 - 2 * (turns - np.floor(turns))
    return 4 * phase * (1 - np.abs(phase))


def noise(x: Pixels, y: Pixels, seed: int) -> Pixels:
    """From 0 to 1, changing smoothly over a distance of 1."""
    column, row = np.floor(x), np.floor(y)

    def corner(right: int, down: int) -> Pixels:
        mixed = (column.astype(np.int64) + right) * 7919 + (row.astype(np.int64) + down) * 104_729
        mixed = (mixed + seed) % 65_521
        return np.asarray(mixed * mixed * mixed % 4093 / 4093)

    across, along = (share * share * (3 - 2 * share) for share in (x - column, y - row))
    top, bottom = (corner(0, down) * (1 - across) + corner(1, down) * across for down in (0, 1))
    blended: Pixels = top * (1 - along) + bottom * along
    return blended


def png(pixels: Pixels) -> bytes:
    """8-bit RGB or 16-bit grey, each row a stored deflate block."""
    height, width = pixels.shape[:2]
    depth, colour, dtype = (8, 2, "u1") if pixels.ndim == 3 else (16, 0, ">u2")
    rows = [b"\0" + row.astype(dtype).tobytes() for row in pixels]
    blocks = b"".join(
        struct.pack("<?HH", number == height, len(row), len(row) ^ 0xFFFF) + row
        for number, row in enumerate(rows, 1)
    )
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, depth, colour, 0, 0, 0),
        b"IDAT\x78\x01" + blocks + struct.pack(">I", zlib.adler32(b"".join(rows))),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )

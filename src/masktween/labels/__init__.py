"""Masks, boxes and clips as plain data."""

from masktween.labels.clip import (
    IGNORE,
    MANUAL,
    Basis,
    Boxed,
    Boxes,
    Clip,
    Key,
    Listing,
    Mask,
    by_frame,
)
from masktween.labels.geometry import Box, Patch, Pixels, Window, cut
from masktween.labels.rle import MAX_PIXELS, Rle, Size

__all__ = [
    "IGNORE",
    "MANUAL",
    "MAX_PIXELS",
    "Basis",
    "Box",
    "Boxed",
    "Boxes",
    "Clip",
    "Key",
    "Listing",
    "Mask",
    "Patch",
    "Pixels",
    "Rle",
    "Size",
    "Window",
    "by_frame",
    "cut",
]

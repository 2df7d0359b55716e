"""Masks, boxes and clips as plain data."""

from masktween.labels.clip import MANUAL, Boxes, Clip, Mask
from masktween.labels.geometry import Box, Patch, Pixels, Window, cut
from masktween.labels.rle import MAX_PIXELS, Rle

__all__ = [
    "MANUAL",
    "MAX_PIXELS",
    "Box",
    "Boxes",
    "Clip",
    "Mask",
    "Patch",
    "Pixels",
    "Rle",
    "Window",
    "cut",
]

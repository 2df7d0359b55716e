"""COCO's three kinds of segmentation. CVAT's polygons become pixels in the same way."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pycocotools import mask as coco

from masktween.labels import Box, Pixels, Rle, Size
from masktween.labels.rle import check_size, union

MAX_COORDINATE, _MAX_OUTLINE = 1_000_000, 5_000_000  # pixels; memory grows with the outline


def decoded(segmentation: Any, size: Size) -> Rle | None:
    """None where it has no shape. Raises ValueError, but leaves compressed text unchecked."""
    if not segmentation:
        return None
    if not isinstance(segmentation, dict):
        if not isinstance(segmentation, list):
            raise ValueError("its segmentation is neither polygons nor an RLE")
        is_nested = isinstance(segmentation[0], list)
        return rasterized(segmentation if is_nested else [segmentation], size)
    counts, own = segmentation.get("counts"), segmentation.get("size", list(size))
    if own != list(size):
        turned = "; one of them has been rotated" if own == list(size[::-1]) else ""
        raise ValueError(f"its mask's size is {own!r:.40}, but its image's is {list(size)}{turned}")
    if isinstance(counts, str):
        return Rle(*size, counts)
    runs = np.array(counts)
    if runs.ndim != 1 or runs.dtype.kind not in "if" or not (abs(runs) < 2**31).all():
        raise ValueError("its RLE's counts are neither text nor a list of run lengths")
    if (runs % 1).any():
        raise ValueError("its RLE's counts are not whole numbers")
    return Rle.from_runs(runs.astype(np.int64), *size)


def rasterized(polygons: Sequence[Any], size: Size) -> Rle | None:
    """Of flat lists of x and y. None if they enclose no pixel."""
    check_size(*size)
    outlines = [points.ravel() for points in map(outline, polygons) if len(points) > 2]
    parts = [Rle.from_coco(coco.frPyObjects([one.tolist()], *size)[0]) for one in outlines]
    return rle if parts and (rle := union(parts)).area() else None


def outline(numbers: Any) -> Pixels:
    """(points, 2), or ValueError."""
    try:
        points = np.array(numbers, float).reshape(-1, 2)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError("its points are not pairs of numbers") from error
    if not (abs(points) <= MAX_COORDINATE).all():
        raise ValueError(f"a point is not a number, or lies past the limit of {MAX_COORDINATE:,}")
    if abs(points[1:] - points[:-1]).sum() > _MAX_OUTLINE:
        raise ValueError(f"its outline is past the limit of {_MAX_OUTLINE:,} pixels")
    return points


def bounds(points: Pixels) -> Box | None:
    if not len(points):
        return None
    start, size = points.min(axis=0), np.ptp(points, axis=0)
    return Box(*start.tolist(), *size.tolist()) if size.all() else None


def encoded(rle: Rle) -> dict[str, Any]:
    return {"size": [rle.height, rle.width], "counts": rle.counts}

"""One shape's element, and its pixels or its box."""

from xml.etree.ElementTree import Element

import numpy as np

from masktween.formats import segmentation
from masktween.labels import Box, Patch, Pixels, Rle, Size
from masktween.labels.rle import alternating, check_runs, check_size

REGIONS = ("mask", "polygon", "ellipse")
_CIRCLE = np.exp(np.linspace(0, 2j * np.pi, 180, endpoint=False))


def is_set(element: Element, name: str, default: str = "0") -> bool:
    return element.get(name, default).strip().lower() in ("1", "true")


def attributes_of(element: Element) -> dict[str, str]:
    return {one.get("name", ""): one.text or "" for one in element if one.tag == "attribute"}


def pixels_of(shape: Element, size: Size) -> Rle | None:
    """Of a shape in REGIONS; None if it has none in the frame."""
    check_size(*size)
    if shape.tag == "mask":
        return rle if (rle := Rle.from_patch(_patch(shape), *size)).area() else None
    if shape.tag == "polygon":
        pairs = [pair.split(",") for pair in shape.get("points", "").split(";") if pair.strip()]
        if any(len(pair) != 2 for pair in pairs):
            raise ValueError("its points are not x,y pairs with semicolons between them")
        return segmentation.rasterized([pairs], size)
    x, y, across, down = _numbers(shape, "cx", "cy", "rx", "ry")
    rim = across * _CIRCLE.real + 1j * down * _CIRCLE.imag
    return segmentation.rasterized([_turned(shape, rim, complex(x, y))], size)


def box_of(shape: Element) -> Box | None:
    """The upright box round a `<box>`."""
    left, top, right, bottom = _numbers(shape, "xtl", "ytl", "xbr", "ybr")
    corners = np.array([x + 1j * y for x in (left, right) for y in (top, bottom)])
    return segmentation.bounds(_turned(shape, corners - corners.mean(), corners.mean()))


def _turned(shape: Element, points: Pixels, middle: complex) -> Pixels:
    (degrees,) = _numbers(shape, "rotation") if shape.get("rotation") else (0.0,)
    turned = middle + points * np.exp(1j * np.radians(degrees))
    return np.column_stack((turned.real, turned.imag))


def _numbers(shape: Element, *names: str) -> list[float]:
    try:
        numbers = [float(shape.attrib[name]) for name in names]
    except (KeyError, ValueError) as error:
        raise ValueError(f"it needs a number for each of {', '.join(names)}") from error
    if not all(abs(number) <= segmentation.MAX_COORDINATE for number in numbers):
        raise ValueError(f"it lies past the limit of {segmentation.MAX_COORDINATE:,} pixels")
    return numbers


def _patch(shape: Element) -> Patch:
    """The runs go along the rows of the mask's own box."""
    left, top, width, height = map(int, _numbers(shape, "left", "top", "width", "height"))
    try:
        runs = np.array(shape.get("rle", "").split(","), np.int64)
    except (ValueError, OverflowError) as error:
        raise ValueError("its RLE is not whole numbers with commas between them") from error
    check_size(height, width)
    check_runs(runs, height, width)
    return Patch(left, top, alternating(runs).reshape(height, width))


def mask_fields(patch: Patch) -> dict[str, str]:
    line = patch.pixels.ravel()
    edges = np.concatenate(
        ([0] * (1 + line[0]), np.flatnonzero(line[1:] != line[:-1]) + 1, [line.size])
    )
    box = dict(zip(("left", "top", "width", "height"), map(str, patch.box), strict=True))
    return {"rle": str((edges[1:] - edges[:-1]).tolist())[1:-1], **box}


def box_fields(box: Box) -> dict[str, str]:
    corners = {"xtl": box.x, "ytl": box.y, "xbr": box.x + box.w, "ybr": box.y + box.h}
    return {name: f"{value:.2f}" for name, value in corners.items()}

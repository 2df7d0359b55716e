"""Every training mask's crop, cut once so that no epoch decodes a frame."""

import tempfile
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from masktween.datasets.index import Index
from masktween.labels import Pixels, Rle
from masktween.models.thesis.crops import crop_window, image_crop, mask_crop
from masktween.models.thesis.settings import Resize


def scratch_array(shape: tuple[int, ...], dtype: DTypeLike) -> Pixels:
    """On disk, since the published size does not fit in memory. It leaves no file behind."""
    with tempfile.TemporaryFile() as file:
        array: np.memmap[Any, Any] = np.memmap(file, np.dtype(dtype), "w+", shape=shape)
    return array


class Crops:
    """Numbered as the index's rows, and then again, mirrored."""

    def __init__(self, index: Index, size: int) -> None:
        self.rows = len(index.table)
        self._images = scratch_array((self.rows, size, size, 3), np.uint8)
        self._masks: list[Rle] = []
        for _, clip, frames in index.clips():
            for mask in clip.masks:
                window = crop_window(mask.rle.box())
                self._images[len(self._masks)] = image_crop(frames[mask.frame], window, size)
                self._masks.append(mask.rle)

    def with_mirrored(self, numbers: list[int], mirror: bool) -> list[int]:
        return numbers + [number + self.rows for number in numbers if mirror]

    def image(self, number: int) -> Pixels:
        return self._oriented(self._images[number % self.rows], number)

    def mask(self, number: int, size: int, resize: Resize) -> Pixels:
        patch = self._masks[number % self.rows].patch()
        return self._oriented(mask_crop(patch, size, resize), number)

    def _oriented(self, pixels: Pixels, number: int) -> Pixels:
        return np.array(pixels[:, ::-1] if number >= self.rows else pixels)

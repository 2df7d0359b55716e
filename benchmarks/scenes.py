"""Generated footage of kinds that nothing was tuned on: textured blobs over a moving backdrop."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from masktween.datasets.saving import write_clip
from masktween.labels import Clip, Mask, Patch, Rle
from tests.making import texture, write_video


class Scene(NamedTuple):
    size: tuple[int, int]
    frames: int
    objects: int
    side: int  # of an object, in pixels
    every: int  # frames from one keyframe to the next
    clips: int = 1

    def write(self, folder: Path) -> None:
        """Each clip's video in frames/, all its masks in truth/, and its keyframes in keys/."""
        (folder / "frames").mkdir(parents=True)
        for clip in range(self.clips):
            pictures, masks = self._drawn(np.random.default_rng(clip))
            write_video(folder / "frames" / f"{clip}.mp4", pictures, preset="veryfast")
            keys = (mask for mask in masks if mask.frame % self.every == 0)
            write_clip(folder / "truth" / f"{clip}.txt", Clip(tuple(masks)))
            write_clip(folder / "keys" / f"{clip}.txt", Clip(tuple(keys)))

    def _drawn(self, rng: np.random.Generator) -> tuple[list[np.ndarray], list[Mask]]:
        (height, width), side = self.size, self.side
        backdrop = texture(height, width + self.frames, rng.uniform(50, 205, 3), rng)
        skins = [texture(side, side, rng.uniform(50, 205, 3), rng) for _ in range(self.objects)]
        columns = min(self.objects, 10)
        cell = np.array([width / columns, height / -(-self.objects // columns)])
        pictures, masks = [], []
        for frame in range(self.frames):
            pictures.append(picture := backdrop[:, frame : frame + width].copy())
            for n, skin in enumerate(skins):
                sway = 0.5 + 0.2 * np.sin(frame / np.array([20, 31]) + n)
                x, y = (cell * (n % columns, n // columns) + sway * (cell - side)).astype(int)
                shape = _blob(side, frame / 15 + n)
                picture[y : y + side, x : x + side][shape] = skin[shape]
                rle = Rle.from_patch(Patch(int(x), int(y), shape), height, width)
                masks.append(Mask(frame, str(1001 + n), "car", rle))
        return pictures, masks


def _blob(side: int, phase: float) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, 90)
    radii = 0.4 + 0.05 * np.sin(3 * angles + phase) + 0.03 * np.sin(5 * angles - phase)
    points = side * (0.5 + radii * np.array([np.cos(angles), np.sin(angles)])).T
    return cv2.fillPoly(np.zeros((side, side), np.uint8), [points.astype(np.int32)], 1) > 0


SCENES = {
    "Tiny": Scene((240, 320), 25, 1, 60, 6),
    "4K": Scene((2160, 3840), 61, 3, 400, 6),
    "50 objects": Scene((1080, 1920), 61, 50, 120, 6),
    "A huge object": Scene((1080, 1920), 61, 1, 1000, 6),
    "Gaps of 60": Scene((720, 1280), 601, 2, 120, 60),
    "500 clips": Scene((240, 320), 7, 1, 60, 3, 500),
}

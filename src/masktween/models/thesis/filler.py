"""Filling with the thesis's refiner."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from masktween.formats.frames import Frames
from masktween.labels import Mask, Patch, Pixels, Window
from masktween.models.fields import above, to_patch
from masktween.models.filler import Gap, Guess
from masktween.models.thesis.crops import crop_window, image_crop, mask_crop
from masktween.models.thesis.network import ThesisNetwork, View, batch_triplets, probability_map
from masktween.models.thesis.outlines import Outlines, Polygons, draw, smooth, trace
from masktween.models.thesis.settings import TransformerSettings
from masktween.models.thesis.transformer import BoundaryTransformer, Triplets

_PIXELS_A_BATCH = 16 * 96 * 96  # of crops; bounds memory at the published size as well


@dataclass(frozen=True)
class ThesisFiller:
    network: ThesisNetwork
    name: str
    refines: bool = True
    smooths: bool = True

    def variants(self) -> dict[str, "ThesisFiller"]:
        """The model with its later parts taken off, to show what each adds."""
        if not self.network.transformer:
            return {}
        return {
            "backbone": replace(self, refines=False),
            "unsmoothed": replace(self, smooths=False),
        }

    def fill(self, gaps: Sequence[Gap], frames: Frames) -> Iterator[Guess]:
        transformer = self.network.transformer if self.refines else None
        seen = self._keyframe_views(gaps, frames, transformer.settings) if transformer else {}
        shapes = _keyframe_shapes(gaps, transformer.settings) if transformer else {}
        targets = sorted(((frame, gap) for gap in gaps for frame in gap.boxes), key=lambda t: t[0])
        for start in range(0, len(targets), self._batch_size):
            batch = targets[start : start + self._batch_size]
            crops = [(frame, crop_window(gap.box(frame))) for frame, gap in batch]
            probabilities, features = self._look(crops, frames)
            windows = [window for _, window in crops]
            if transformer:
                size = transformer.settings.map_size
                views = [
                    _triplet(gap, seen, shapes, View(own, probability_map(chances, size)))
                    for (_, gap), own, chances in zip(batch, features, probabilities, strict=True)
                ]
                patches = self._refine(transformer, views, probabilities, windows)
            else:
                patches = [
                    to_patch(*pair, 0.5) for pair in zip(probabilities, windows, strict=True)
                ]
            for (frame, gap), patch, chances in zip(batch, patches, probabilities, strict=True):
                yield Guess(gap, frame, patch, float(chances[above(chances, 0.5)].mean()))

    @property
    def _batch_size(self) -> int:
        return max(_PIXELS_A_BATCH // self.network.shape.backbone.crop_size**2, 1)

    def _look(self, crops: list[tuple[int, Window]], frames: Frames) -> tuple[Pixels, Tensor]:
        size = self.network.shape.backbone.crop_size
        images = [image_crop(frames[frame], window, size) for frame, window in crops]
        return self.network.look(np.stack(images))

    def _keyframe_views(
        self, gaps: Sequence[Gap], frames: Frames, settings: TransformerSettings
    ) -> dict[Mask, View]:
        """Each keyframe goes through the backbone once, though it serves two gaps."""
        pictured = {mask for gap in gaps for mask in gap.keyframes if mask.frame in frames}
        masks = sorted(pictured, key=lambda mask: mask.key)
        seen: dict[Mask, View] = {}
        for start in range(0, len(masks), self._batch_size):
            batch = masks[start : start + self._batch_size]
            looks = self._look([(m.frame, crop_window(m.rle.box())) for m in batch], frames)
            for mask, chances, features in zip(batch, *looks, strict=True):
                seen[mask] = View(features, probability_map(chances, settings.map_size))
        return seen

    @torch.no_grad()
    def _refine(
        self,
        transformer: BoundaryTransformer,
        views: Sequence[Sequence[View]],
        probabilities: Pixels,
        windows: list[Window],
    ) -> list[Patch]:
        settings, device = transformer.settings, transformer.offset.weight.device
        size, strength = settings.map_size, settings.smoothing if self.smooths else 0.0
        first_guesses = [trace(chances, size, settings.queries) for chances in probabilities]
        features, masks, outlines = batch_triplets(views, first_guesses, settings)
        outlines = Outlines(*(part.to(device) for part in outlines))
        moved = transformer(Triplets(features.to(device), masks.to(device), outlines)).points
        patches = []
        for points, guess, window in zip(moved.cpu().numpy(), first_guesses, windows, strict=True):
            polygons: Polygons = np.split(points, np.cumsum([len(part) for part in guess]))[:-1]
            patches.append(
                draw([smooth(p, window, size, strength) for p in polygons], window, size)
            )
        return patches


def _keyframe_shapes(gaps: Sequence[Gap], settings: TransformerSettings) -> dict[Mask, Pixels]:
    return {
        mask: mask_crop(mask.rle.patch(), settings.map_size, settings.mask_resize)
        for mask in {mask for gap in gaps for mask in gap.keyframes}
    }


def _triplet(
    gap: Gap, seen: dict[Mask, View], shapes: dict[Mask, Pixels], middle: View
) -> tuple[View, View, View]:
    """A lone keyframe stands on both sides, and one with no frame borrows the middle's features."""
    before, after = (
        seen.get(mask, middle)._replace(manual=shapes[mask])
        for mask in (gap.keyframes[0], gap.keyframes[-1])
    )
    return before, middle, after

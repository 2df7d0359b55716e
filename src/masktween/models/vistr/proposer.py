"""Proposing with VisTR."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor

from masktween.formats.frames import Frames
from masktween.labels import Mask, Patch, Pixels, Rle, Size
from masktween.models.proposer import Tracklet, unbroken
from masktween.models.vistr.network import Found, Vistr
from masktween.models.vistr.remembering import Remembered
from masktween.models.vistr.trunk import Features, input_size, resized

SHOWN = 0.5  # the least chance of its class on a frame where a slot has a mask
_AT_ONCE = 4  # slots in the mask head, which bounds memory


@dataclass(frozen=True)
class VistrProposer:
    network: Vistr
    name: str
    remembers: bool = False  # a frozen trunk's features, for footage that is scored again and again

    @property
    def length(self) -> int:
        return self.network.shape.design.frames

    def propose(self, windows: Sequence[list[int]], frames: Frames) -> Iterator[list[Tracklet]]:
        network, settings = self.network, self.network.shape.network
        trunk: Callable[[Tensor], Features] = network.trunk
        if self.remembers and settings.freezes_trunk:
            trunk = Remembered(network.trunk)
        seen: dict[int, Features] = {}
        size = input_size(frames.size(windows[0][0]), settings)
        for window in windows:
            with torch.no_grad():
                for number in window:
                    if number not in seen:
                        image = torch.from_numpy(resized(frames.read(number), size))
                        seen[number] = trunk(image[None].to(network.project.weight.device))
                seen = {number: seen[number] for number in window}
                found = network([torch.cat(level) for level in zip(*seen.values(), strict=True)])
                tracklets = list(self._tracklets(found, {n: frames.size(n) for n in window}, size))
            yield tracklets

    def _tracklets(self, found: Found, frames: dict[int, Size], size: Size) -> Iterator[Tracklet]:
        chances, classes = found.classes[-1].softmax(dim=-1)[..., :-1].max(dim=-1)
        is_from_detr = self.network.shape.network.start == "detr"
        used = (chances > SHOWN).any(dim=1).nonzero()[:, 0]
        for slots in (used[start : start + _AT_ONCE] for start in range(0, len(used), _AT_ONCE)):
            logits, windows = self.network.masks(found, slots, size)
            for at, slot in enumerate(slots):
                shown = chances[slot] > SHOWN
                category = self.network.shape.classes[classes[slot, shown].mode().values]
                masks = []
                for time, (frame, own) in enumerate(frames.items()):
                    if shown[time]:
                        shares = [0, 0, 1, 1]
                        if windows is not None:
                            shares = (
                                windows[at, time].cpu() / torch.tensor(size[::-1] * 2)
                            ).tolist()
                        rle = _drawn(logits[at, time].cpu().numpy(), shares, own)
                        chance = float(chances[slot, time])
                        masks.append(Mask(frame, "", category, rle, self.name, chance))
                # DETR's slots keep to places, so one that leaps has moved on to another object.
                yield from unbroken(masks) if is_from_detr else [masks]


def _drawn(logits: Pixels, shares: Sequence[float], size: Size) -> Rle:
    """`shares` are the left, top, right and bottom of what the logits cover."""
    start, end = np.reshape(shares, (2, 2)) * size[::-1]
    corner = np.ceil(start - 0.5).clip(0, size[::-1]).astype(int)
    width, height = np.maximum(np.ceil(end - 0.5).clip(0, size[::-1]).astype(int) - corner, 1)
    scale = logits.shape[::-1] / (end - start)
    matrix = np.column_stack((np.diag(scale), (corner + 0.5 - start) * scale - 0.5))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    field = cv2.warpAffine(logits, matrix, (width, height), None, flags, cv2.BORDER_REPLICATE)
    return Rle.from_patch(Patch(int(corner[0]), int(corner[1]), field > 0), *size)

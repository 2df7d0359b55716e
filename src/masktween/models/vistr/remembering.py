"""A frozen trunk's features, kept on disk: on a CPU they cost more than all the rest."""

import hashlib
from pathlib import Path

import torch
from safetensors.torch import load, save
from torch import Tensor

from masktween.models.vistr.trunk import Features, Trunk
from masktween.storage import whole
from masktween.storage.cache import cached


class Remembered:
    """Named by the weights and the pixels, and held in half precision."""

    def __init__(self, trunk: Trunk) -> None:
        weights = {name: one.cpu().contiguous() for name, one in trunk.state_dict().items()}
        state = hashlib.sha256(save(weights)).hexdigest(), trunk.channels
        self._trunk, self._folder = trunk, cached(state, Path.mkdir)

    def __call__(self, images: Tensor) -> Features:
        frames = [self._of(image) for image in images]
        return [torch.cat(level).to(images.device).float() for level in zip(*frames, strict=True)]

    @torch.no_grad()
    def _of(self, image: Tensor) -> Features:
        name = hashlib.sha256(image.cpu().numpy().tobytes()).hexdigest()
        path = self._folder / f"{len(image)}-{name}.safetensors"
        if not path.exists():
            found = {
                str(n): one.half().contiguous() for n, one in enumerate(self._trunk(image[None]))
            }
            with whole(path) as draft:
                draft.write_bytes(save(found))
        return [one for _, one in sorted(load(path.read_bytes()).items())]

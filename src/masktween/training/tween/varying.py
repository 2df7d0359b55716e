"""Changes of colour and orientation that leave the evidence true, so they are made after it."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from masktween.labels import Pixels

_GREY = np.tile([0.3, 0.59, 0.11], (3, 1))


class Variation(NamedTuple):
    mixing: Pixels  # (3, 4), of the colours and a constant
    mirrored: bool
    quarter_turns: int

    @classmethod
    def drawn(cls, rng: Generator) -> "Variation":
        saturation = rng.uniform(0.6, 1.4) * (rng.random() > 0.04)
        mixing = _GREY + saturation * (np.eye(3) - _GREY)
        if rng.random() < 0.3:
            mixing = mixing[rng.permutation(3)]
        contrast = np.exp(rng.normal(0, 0.18) + rng.normal(0, 0.04, (3, 1)))
        offset = np.full(3, rng.normal(0, 12) + 60 * (1 - contrast.mean()))
        turns = int(rng.integers(1, 4)) if rng.random() < 0.15 else 0
        return cls(np.c_[contrast * mixing, offset], rng.random() < 0.5, turns)

    def colours(self, picture: Pixels) -> Pixels:
        return cv2.transform(np.ascontiguousarray(picture), self.mixing)

    def turned(self, planes: Pixels) -> Pixels:
        return np.rot90(planes[:, ::-1] if self.mirrored else planes, self.quarter_turns)

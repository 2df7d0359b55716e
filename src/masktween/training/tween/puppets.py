"""Generated objects: a body with jointed limbs, wheels and strings, in real pictures' textures."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from masktween.labels import Box, Pixels
from masktween.models.tween.evidence import SIDES
from masktween.models.tween.views import View
from masktween.training.tween.footage import Footage

_TURN = np.linspace(0, 2 * math.pi, 24, endpoint=False)
_TEXTURE = 48  # pixels a side
_LAYER = 1.5  # the side of a puppet's picture, in its nominal size


class _Part(NamedTuple):
    parent: int  # -1 for the body
    joint: Pixels  # on the parent, in pixels
    angle: float
    swing: tuple[float, float, float]  # reach and phase in radians, and radians a frame
    outlines: list[Pixels]  # the second, if any, is a hole
    texture: Pixels


def rotation(angle: float, x: float = 0.0, y: float = 0.0, scale: float = 1.0) -> Pixels:
    cos, sin = scale * math.cos(angle), scale * math.sin(angle)
    return np.array([[cos, -sin, x], [sin, cos, y], [0, 0, 1]])


class Puppet:
    """`pose` gives RGBA, with the colours multiplied by the alpha."""

    def __init__(self, rng: Generator, footage: Footage, size: float) -> None:
        self._rng, self._footage, self._size = rng, footage, size
        self.side = round(_LAYER * size)
        self._grain = _TEXTURE / (size * rng.uniform(0.25, 0.8))
        self._textures = [self._texture() for _ in range(rng.integers(1, 5))]
        self._parts: list[_Part] = []
        reach = size * np.array([rng.uniform(0.12, 0.3), rng.uniform(0.06, 0.2)])
        body = self._blob(reach)
        self._add(-1, np.full(2, self.side / 2), rng.uniform(0, 2 * math.pi), [body], 0.1)
        liveliness = rng.uniform(0.1, 1.0)
        for _ in range(rng.integers(2, 7)):
            x, y = joint = 0.75 * body[rng.integers(len(body))]
            self._limb(joint, math.atan2(y, x) + rng.normal(0, 0.6), liveliness)
        self.has_strings = rng.random() < 0.16
        heading = rng.uniform(0, 2 * math.pi)
        for _ in range(rng.integers(1, 9) * self.has_strings):
            length, half = size * rng.uniform(0.3, 0.75), rng.uniform(0.2, 0.6)
            string = np.array([[0, -half], [length, -half], [length, half], [0, half]])
            self._add(
                0, 0.5 * body[rng.integers(len(body))], rng.normal(heading, 0.3), [string], 0.1
            )
        self._order = rng.permutation(len(self._parts))

    def pose(self, time: float) -> Pixels:
        places: list[Pixels] = []
        for part in self._parts:
            reach, phase, pace = part.swing
            local = rotation(part.angle + reach * math.sin(phase + pace * time), *part.joint)
            places.append(local if part.parent < 0 else places[part.parent] @ local)
        layer = np.zeros((self.side, self.side, 4), np.uint8)
        for index in self._order:
            self._paint(layer, self._parts[index], places[index])
        return layer

    def _paint(self, layer: Pixels, part: _Part, place: Pixels) -> None:
        outlines = [outline @ place[:2, :2].T + place[:2, 2] for outline in part.outlines]
        corner = np.maximum(outlines[0].min(axis=0), 0).astype(int)
        (left, top), (right, bottom) = corner, outlines[0].max(axis=0).astype(int) + 2
        region = layer[top : max(bottom, 0), left : max(right, 0)]
        if not region.size:
            return
        shape = np.zeros(region.shape[:2], np.uint8)
        points = [(16 * (outline - corner)).astype(np.int32) for outline in outlines]
        cv2.fillPoly(shape, points, 1, shift=4)
        matrix = rotation(0, -left, -top) @ place @ rotation(0, scale=1 / self._grain)
        paint = cv2.warpAffine(
            part.texture, matrix[:2], shape.shape[::-1], borderMode=cv2.BORDER_REFLECT
        )
        cv2.copyTo(paint, shape, region)

    def _limb(self, joint: Pixels, angle: float, liveliness: float) -> None:
        rng, parent = self._rng, 0
        width = self._size * math.exp(rng.uniform(math.log(0.008), math.log(0.07)))
        for _ in range(rng.integers(1, 4)):
            length, tip = self._size * rng.uniform(0.08, 0.24), width * rng.uniform(0.6, 1.1)
            across = np.cos(_TURN) > 0
            radii = np.where(across, tip, width)
            capsule = np.stack((radii * np.cos(_TURN) + across * length, radii * np.sin(_TURN)), 1)
            self._add(parent, joint, angle, [capsule], liveliness)
            parent, joint, width = len(self._parts) - 1, np.array([length, 0]), tip
            angle = rng.normal(0, 0.6)
        ending = rng.random()
        if ending < 0.3:  # a head, a hand or a foot
            blob = self._blob(self._size * rng.uniform(0.025, 0.09, 2))
            self._add(parent, joint, angle, [blob], liveliness)
        elif ending < 0.42:  # a wheel
            rim = self._blob(self._size * rng.uniform(0.07, 0.17, 2), 0.02)
            self._add(parent, joint, angle, [rim, rim * rng.uniform(0.55, 0.88)], 0.2)

    def _add(
        self, parent: int, joint: Pixels, angle: float, outlines: list[Pixels], liveliness: float
    ) -> None:
        rng = self._rng
        swing = liveliness * rng.uniform(0.2, 1), rng.uniform(0, 7), rng.uniform(0.1, 0.4)
        texture = self._textures[rng.integers(len(self._textures))]
        texture = np.roll(texture, rng.integers(_TEXTURE) * (rng.random() < 0.3), axis=0)
        self._parts.append(_Part(parent, joint, angle, swing, outlines, texture))

    def _blob(self, reach: Pixels, roughness: float = 0.15) -> Pixels:
        waves = np.arange(2, 7)[:, None]
        phases, heights = self._rng.uniform(0, 7, (5, 1)), self._rng.normal(0, roughness, (5, 1))
        radius = np.exp((2 * heights / waves * np.cos(waves * _TURN + phases)).sum(axis=0))
        outline: Pixels = radius[:, None] * np.stack((np.cos(_TURN), np.sin(_TURN)), 1) * reach
        return outline

    def _texture(self) -> Pixels:
        rng, picture = self._rng, self._footage.picture(self._rng)
        height, width = picture.shape[:2]
        side = min(rng.uniform(30, 110), height, width)
        region = Box(rng.uniform(0, width - side), rng.uniform(0, height - side), side, side)
        cloth = View.of(region, _TEXTURE, _TEXTURE).picture(picture).astype(np.float32)
        mean = cloth.mean(axis=(0, 1))
        tint = mean * rng.uniform(0.4, 1.3) + rng.normal(0, rng.choice([5, 15, 45]), 3)
        dyed: Pixels = (tint + (cloth - mean) * rng.uniform(0.3, 1.2)).clip(0, 255).astype(np.uint8)
        return cv2.cvtColor(dyed, cv2.COLOR_RGB2RGBA)


class Cutout:
    """A real object, lifted from its picture."""

    has_strings = False

    def __init__(self, rng: Generator, footage: Footage, size: float) -> None:
        shot = footage.shot(*footage.pick(rng, SIDES[2]))
        assert shot.image is not None
        box, self.side = shot.patch.box, round(1.1 * size)
        side = 1.1 * max(box.w, box.h)
        square = Box(box.x + (box.w - side) / 2, box.y + (box.h - side) / 2, side, side)
        view = View.of(square, self.side, self.side)
        colours = cv2.cvtColor(view.picture(shot.image), cv2.COLOR_RGB2RGBA)
        layer = cv2.multiply(colours, cv2.merge([shot.mask(view)] * 4), scale=1 / 255)
        self._layer = cv2.flip(layer, 1) if rng.random() < 0.5 else layer

    def pose(self, time: float) -> Pixels:
        return self._layer

"""Generated video: objects that move, bend and hide each other, over a real picture."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from masktween.labels import Box, Patch, Pixels
from masktween.models.tween.motion import cells, warped
from masktween.models.tween.views import View, tight
from masktween.training.tween.footage import Footage
from masktween.training.tween.puppets import Cutout, Puppet, rotation

_CANVAS = 1.7  # in the subject's size
_KNOTS = 5  # a side, of the grid that bends a picture


class Take(NamedTuple):
    """One frame of one object, which may be out of sight."""

    frame: int
    image: Pixels
    patch: Patch | None


class Bending:
    """A smooth displacement that changes with time, and is nothing at time 0."""

    def __init__(self, rng: Generator, pixels_a_frame: float) -> None:
        self._pace = rng.uniform(0.1, 0.35, (_KNOTS, _KNOTS, 2))
        self._phase = rng.uniform(0, 7, self._pace.shape)
        self._reach = rng.normal(0, pixels_a_frame, self._pace.shape) / self._pace

    def places(self, time: float, width: int, height: int) -> Pixels:
        knots = self._reach * (np.sin(self._phase + self._pace * time) - np.sin(self._phase))
        smooth = cv2.resize(knots.astype(np.float32), (24, 24), interpolation=cv2.INTER_CUBIC)
        return cv2.add(cv2.resize(smooth, (width, height)), cells(width, height))


class Actor:
    """A puppet or a cutout on its way through the picture."""

    def __init__(self, rng: Generator, footage: Footage, size: float, at: Pixels, pace: Pixels):
        is_puppet = rng.random() < 0.7
        self._figure = (Puppet if is_puppet else Cutout)(rng, footage, size)
        self._at, self._pace, self._drift = at, pace, rng.normal(0, 0.002 * size, 2)
        self._angle, self._spin = rng.normal(0, 0.3), rng.normal(0, 0.02)
        self._growth = rng.normal(0, 0.012)
        self._bending = Bending(rng, size * rng.uniform(0, 0.012 if is_puppet else 0.022))
        smears = [1] if self._figure.has_strings else [1, 1, 1, 3, 3, 5]
        self._blur = tuple(rng.choice(smears, 2).tolist())

    def layer(self, time: float, width: int, height: int) -> Pixels:
        x, y = self._at + self._pace * time + self._drift * time * min(abs(time), 5)
        middle = -self._figure.side / 2
        scale = math.exp(self._growth * time)
        place = rotation(self._angle + self._spin * time, x, y, scale) @ rotation(0, middle, middle)
        places = cv2.transform(self._bending.places(time, width, height), np.linalg.inv(place)[:2])
        layer = warped(self._figure.pose(time), places, cv2.BORDER_CONSTANT)
        return cv2.blur(layer, self._blur)


def laid_over(picture: Pixels, layer: Pixels) -> Pixels:
    clear = cv2.merge([~layer[..., 3]] * 3)
    colours = cv2.cvtColor(layer, cv2.COLOR_RGBA2RGB)
    return cv2.add(cv2.multiply(picture, clear, scale=1 / 255), colours)


def generated(rng: Generator, footage: Footage, size: float, times: Sequence[int]) -> list[Take]:
    side = round(_CANVAS * size)
    middle, pace = np.full(2, side / 2), rng.normal(0, size * rng.choice([0.005, 0.025]), 2)
    subject = Actor(rng, footage, size, middle, pace)
    behind = []
    if rng.random() < 0.35:  # a neighbour, which may keep pace like a horse under its rider
        own_pace = pace + rng.normal(0, size * rng.choice([0.002, 0.03]), 2)
        behind.append(Actor(rng, footage, size, middle + rng.normal(0, 0.3 * size, 2), own_pace))
    shadow = rng.uniform(0.2, 0.6) * (rng.random() < 0.25)
    cast = np.array([[1, rng.normal(0, 0.3), 0], [0, 0.4, side * rng.uniform(0.4, 0.5)]])
    backdrop = _Backdrop(rng, footage.picture(rng), side)
    takes = []
    for time in times:
        picture, layer = backdrop.at(time), subject.layer(time, side, side)
        for actor in behind:
            picture = laid_over(picture, actor.layer(time, side, side))
        if shadow:
            shade = cv2.blur(cv2.warpAffine(layer, cast, (side, side)), (5, 5))
            picture = laid_over(picture, cv2.transform(shade, np.diag([0, 0, 0, shadow])))
        takes.append(Take(time, laid_over(picture, layer), tight(layer[..., 3] > 127)))
    return takes


class _Backdrop:
    def __init__(self, rng: Generator, picture: Pixels, side: int) -> None:
        height, width = picture.shape[:2]
        span = min(side * rng.uniform(0.8, 1.5), height, width)
        region = Box(rng.uniform(0, width - span), rng.uniform(0, height - span), span, span)
        self._picture, self._matrix, self._side = picture, View.of(region, side, side).matrix, side
        unrest = rng.choice([0.0, 0.3, 1.0], p=[0.2, 0.35, 0.45])
        self._pace = unrest * rng.normal(0, [0.005, 0.025 * side, 0.01 * side, 0.006])
        self._parallax = Bending(rng, unrest * side * rng.uniform(0, 0.005))

    def at(self, time: float) -> Pixels:
        angle, x, y, growth = self._pace * time
        matrix = self._matrix @ rotation(angle, x, y, math.exp(growth))
        places = cv2.transform(self._parallax.places(time, self._side, self._side), matrix[:2])
        return warped(self._picture, places, cv2.BORDER_REFLECT)

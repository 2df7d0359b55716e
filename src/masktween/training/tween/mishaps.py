"""What befalls an object and its footage: it bends, hides, leaves the frame, is badly filmed."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from masktween.labels import Box, Patch, Pixels, Window
from masktween.models.tween.motion import warped
from masktween.models.tween.views import View, grown, tight
from masktween.training.tween.footage import Footage
from masktween.training.tween.scenes import Actor, Bending, Take, laid_over


def _whole(take: Take) -> Window:
    return Window(0, 0, take.image.shape[1], take.image.shape[0])


def _within(take: Take, window: Window) -> Take:
    patch = take.patch and tight(take.patch.cut(window))
    return Take(take.frame, take.image[window.slices(0, 0)], patch)


def closed_in(takes: Sequence[Take], size: float) -> list[Take]:
    """Only the object's surroundings, with the object at most `size` pixels across."""
    patches = [take.patch for take in takes if take.patch]
    window = grown(patches[0].box, 2.2).window()
    for patch in patches[1:]:
        window = window.joined(grown(patch.box, 1.4).window())
    window = window.overlap(_whole(takes[0])) or window
    scale = size / (patches[0].box.w * patches[0].box.h) ** 0.5
    if scale >= 1:
        return [_within(take, window) for take in takes]
    region = window.box
    view = View.of(region, max(round(region.w * scale), 1), max(round(region.h * scale), 1))

    def shrunk(patch: Patch) -> Patch | None:
        return tight(view.cover(patch.pixels * np.uint8(255), patch.left, patch.top) > 127)

    return [Take(t.frame, view.picture(t.image), t.patch and shrunk(t.patch)) for t in takes]


def cut_off(rng: Generator, takes: Sequence[Take], box: Box) -> list[Take]:
    """The frame's edge passes through the object."""
    edges = list(_whole(takes[0]))
    side = int(rng.integers(4))
    share = rng.uniform(0.05, 0.6)
    edges[side] = round(box[side % 2] + box[side % 2 + 2] * (share if side < 2 else 1 - share))
    window = Window(*edges).overlap(_whole(takes[0]))
    return [_within(take, window) if window else take for take in takes]


def bent(rng: Generator, take: Take, time: float, size: float) -> Take:
    """The whole picture, as if on cloth."""
    window = _whole(take)
    bending = Bending(rng, size * rng.uniform(0.003, 0.02))
    places = bending.places(time, window.width, window.height)
    patch = take.patch and tight(warped(take.patch.cut(window) * np.uint8(255), places) > 127)
    return Take(take.frame, warped(take.image, places), patch)


def occluded(
    rng: Generator, footage: Footage, takes: Sequence[Take], box: Box, wholly: bool
) -> list[Take]:
    """Something passes in front, at the first take's time."""
    size = max(box.w, box.h, 16)
    middle = np.array([box.x + box.w / 2, box.y + box.h / 2])
    heading = rng.choice([0, np.pi]) + rng.normal(0, rng.choice([0.05, 0.6], p=[0.7, 0.3]))
    way = size * np.array([np.cos(heading), np.sin(heading)])
    places, paces = (
        middle + rng.normal(0, 0.33 * size, (3, 2)),
        way * rng.uniform(0, 0.5, (3, 1)) ** 2,
    )
    passing: list[Actor | _Wall]
    if wholly:
        width = size * rng.uniform(1, 1.8)
        passing = [_Wall(rng, footage, middle, way * rng.uniform(0.3, 1.2), width)]
    elif rng.random() < 0.6:
        widths = size * np.exp(rng.uniform(-3.5, -1, rng.choice([1, 1, 2, 3])))
        passing = [_Wall(rng, footage, *pole) for pole in zip(places, paces, widths, strict=False)]
    else:
        passing = [Actor(rng, footage, size * rng.uniform(0.5, 1.1), places[0], paces[0] / 2)]
    return [_behind(take, passing, take.frame - takes[0].frame) for take in takes]


def _behind(take: Take, passing: Sequence["Actor | _Wall"], time: int) -> Take:
    window = _whole(take)
    for thing in passing:
        layer = thing.layer(time, window.width, window.height)
        patch = take.patch and tight(take.patch.cut(window) & (layer[..., 3] < 128))
        take = Take(take.frame, laid_over(take.image, layer), patch)
    return take


class _Wall:
    """A pole or a wall, across the whole picture and square to its way."""

    def __init__(
        self, rng: Generator, footage: Footage, at: Pixels, pace: Pixels, width: float
    ) -> None:
        self._picture, self._at, self._pace, self._width = footage.picture(rng), at, pace, width
        self._origin = rng.uniform(0, self._picture.shape[1::-1])
        self._stretch = np.diag([1, rng.choice([1, 8, 30])])  # a pole is the same all the way up

    def layer(self, time: float, width: int, height: int) -> Pixels:
        at = self._at + self._pace * time
        matrix = np.c_[self._stretch, at - self._stretch @ self._origin]
        paint = cv2.warpAffine(self._picture, matrix, (width, height), None, 1, cv2.BORDER_REFLECT)
        x, y = self._pace / (np.hypot(*self._pace) + 1e-9)
        along = np.add.outer(y * (np.arange(height) - at[1]), x * (np.arange(width) - at[0]))
        alpha = (255 * (0.5 + (self._width / 2 - abs(along)) / 1.5).clip(0, 1)).astype(np.uint8)
        colours = cv2.cvtColor(paint, cv2.COLOR_RGB2RGBA)
        return cv2.multiply(colours, cv2.merge([alpha] * 4), scale=1 / 255)


def filmed(rng: Generator, takes: Sequence[Take]) -> list[Take]:
    """With a lens's softness, flicker, noise and compression, which also hide pasted edges."""
    softness, grain = rng.uniform(0.3, 0.9), int(rng.integers(1, 7))
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 96))]
    films = []
    for take in takes:
        soft = cv2.GaussianBlur(take.image, (3, 3), softness)
        noise = np.frombuffer(rng.bytes(soft.size), np.uint8).reshape(soft.shape)
        lit = cv2.addWeighted(soft, rng.normal(1, 0.02), noise, grain / 128, -grain)
        image = cv2.imdecode(cv2.imencode(".jpg", lit, quality)[1], cv2.IMREAD_COLOR)
        assert image is not None
        films.append(take._replace(image=image))
    return films

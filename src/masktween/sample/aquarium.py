"""Fish that bend as they swim, behind swaying weed, before a panning camera."""

from random import Random
from typing import NamedTuple

import numpy as np

from masktween.labels import Pixels, Window
from masktween.sample.exact import noise, wave

HEIGHT, WIDTH = 176, 320
_PAN = 40  # the farthest that the camera strays, in pixels
_COATS = (
    ((250, 125, 25), (255, 245, 235)),
    ((255, 210, 40), (235, 120, 30)),
    ((230, 60, 70), (255, 190, 150)),
    ((245, 130, 190), (255, 235, 130)),
    ((240, 235, 220), (240, 100, 50)),
    ((190, 110, 235), (255, 215, 90)),
)


class _Layer(NamedTuple):
    window: Window
    depth: Pixels  # pixels inside the shape's edge; negative outside
    colour: Pixels


def _grid(window: Window) -> tuple[Pixels, Pixels]:
    return (
        np.arange(window.left, window.right, dtype=np.float64)[None],
        np.arange(window.top, window.bottom, dtype=np.float64)[:, None],
    )


def _mix(first: object, second: object, share: Pixels) -> Pixels:
    share = np.clip(share, 0, 1)[..., None]
    mixed: Pixels = np.asarray(first) * (1 - share) + np.asarray(second) * share
    return mixed


def _visible(left: float, top: float, right: float, bottom: float) -> Window | None:
    return Window(*map(int, (left, top, right, bottom))).overlap(Window(0, 0, WIDTH, HEIGHT))


class _Fish:
    def __init__(self, draw: Random, lane: float, column: float, coat: int) -> None:
        self.length = draw.uniform(16, 34)  # from its middle to its nose
        self.height = draw.uniform(0.36, 0.6)
        self.heading = 1 if draw.random() < 0.5 else -1
        self.speed = draw.uniform(1.5, 4)
        self.x = 40 + (WIDTH - 80) * column + draw.uniform(-15, 15) - 15 * self.heading
        self.y = 26 + 112 * lane + draw.uniform(-6, 6)
        self.beat, self.phase = draw.uniform(0.1, 0.18), draw.random()
        self.stripes, self.spots = draw.uniform(1, 2.4), draw.random() < 0.35
        self.coat = _COATS[coat % len(_COATS)]

    def layer(self, time: int, camera: int) -> _Layer | None:
        middle_x = self.x + self.heading * self.speed * time - camera
        middle_y = self.y + 7 * wave(self.phase + time / 17)
        reach = 1.7 * self.length
        window = _visible(middle_x - reach, middle_y - reach, middle_x + reach, middle_y + reach)
        if not window:
            return None
        x, y = _grid(window)
        along = (x - middle_x) * self.heading / self.length  # 1 at the nose, -1.5 at the tail's tip
        stroke = self.phase + self.beat * time
        spine = 0.075 * (1 - along) * (1 - along) * wave(stroke + 0.3 * along)
        across = (y - middle_y) / self.length - spine - 0.2 * along * wave(stroke / 3)
        flank = across / self.height
        body = (1 - np.sqrt(along * along + flank * flank)) * self.height
        tail = np.minimum(0.7 * (-0.7 - along) - np.abs(across), along + 1.3 + 0.4 * np.abs(across))
        fin_x, fin_y = (along + 0.2 - 0.35 * flank - 0.3) / 0.5, (flank + 0.8) / 0.65
        fin = (1 - np.sqrt(fin_x * fin_x + fin_y * fin_y)) * 0.3
        if self.spots:
            pattern = 12 * (noise(6 * along, 6 * across, int(1000 * self.phase)) - 0.6)
        else:
            pattern = 5 * (wave(self.stripes * (along + 0.15 * flank * flank)) - 0.45)
        skin = (
            _mix(*self.coat, pattern)
            * (1 - 0.16 * np.clip(flank * flank - flank, -1, 2))[..., None]
        )
        rays = _mix(*self.coat, 0.3 + 0.3 * wave(7 * across)) * 0.86
        colour = _mix(rays, skin, 0.5 + body * self.length)
        eye = np.sqrt((along - 0.64) * (along - 0.64) + (across + 0.08) * (across + 0.08))
        colour = _mix(colour, (255, 255, 255), (0.14 - eye) * self.length)
        colour = _mix(colour, (25, 20, 30), (0.09 - eye) * self.length)
        return _Layer(window, np.maximum(body, np.maximum(tail, fin)) * self.length, colour)


class _Weed:
    def __init__(self, draw: Random, nearness: float) -> None:
        self.nearness = nearness  # near weed passes the camera faster
        self.x = draw.uniform(-10, WIDTH + 10)
        self.height, self.width = draw.uniform(70, 150) * nearness, draw.uniform(2.5, 4) * nearness
        self.phase, self.shade = draw.random(), draw.random()

    def layer(self, time: int, camera: int) -> _Layer | None:
        root = self.x - camera * self.nearness
        window = _visible(root - 22, HEIGHT - self.height, root + 22, HEIGHT)
        if not window:
            return None
        x, y = _grid(window)
        rise = (HEIGHT - y) / self.height
        aside = x - root - 12 * rise * wave(self.phase + rise - time / 9)
        blade = self.width * (1 - rise * rise * rise) * (1 + 0.25 * wave(6 * rise))
        colour = _mix((20, 85, 60), (75, 160, 75), 0.3 * self.shade + 0.5 * rise + aside / 14)
        colour = _mix((22, 92, 128), colour, np.array(self.nearness))
        return _Layer(window, blade - np.abs(aside), colour)


def _seabed(draw: Random) -> Pixels:
    x, y = _grid(Window(0, 0, WIDTH + 2 * _PAN, HEIGHT))
    seed = int(draw.random() * 60_000)
    surface = (draw.uniform(40, 70), draw.uniform(150, 190), draw.uniform(190, 220))
    water = _mix(surface, (10, 55, 110), y / HEIGHT + 0.25 * noise(x / 50, y / 30, seed) - 0.1)
    beams = noise((x + 0.4 * y) / 14, 0 * y, seed + 1)
    water = _mix(water, (190, 235, 245), 0.45 * (beams - 0.45) * (1 - y / HEIGHT))
    stone = _mix((25, 60, 95), (60, 100, 125), noise(x / 7, y / 5, seed + 2))
    ridge = HEIGHT - 22 - 50 * noise(x / 38, 0 * y, seed + 3) - 7 * noise(x / 8, 0 * y, seed + 4)
    sand = _mix((110, 125, 120), (165, 165, 140), noise(x / 3, y / 1.6, seed + 5))
    dunes = HEIGHT - 10 - 14 * noise(x / 60, 0 * y, seed + 6)
    return _mix(_mix(water, stone, y - ridge), sand, y - dunes)


class Aquarium:
    def __init__(self, seed: int, fish: int = 4) -> None:
        draw = Random(seed)
        self._seabed, self._camera_phase = _seabed(draw), draw.random()
        columns = sorted(range(fish), key=lambda _: draw.random())
        school = [
            _Fish(draw, (lane + 0.5) / fish, (column + 0.5) / fish, coat=seed + column)
            for lane, column in enumerate(columns)
        ]
        self._layers: list[tuple[int, _Fish | _Weed]] = [  # back to front, each with its id
            *((0, _Weed(draw, 0.6)) for _ in range(7)),
            *enumerate(school, 1),
            *((0, _Weed(draw, 1.25)) for _ in range(3)),
        ]

    def render(self, time: int) -> tuple[Pixels, Pixels]:
        """The frame, and which fish each pixel shows, from 1."""
        camera = int(_PAN * wave(self._camera_phase + time / 60))
        start = _PAN + camera // 2
        image = self._seabed[:, start : start + WIDTH].copy()
        ids = np.zeros((HEIGHT, WIDTH), np.uint16)
        for number, thing in self._layers:
            if layer := thing.layer(time, camera):
                place = layer.window.slices(0, 0)
                image[place] = _mix(image[place], layer.colour, layer.depth + 0.5)
                ids[place][layer.depth > 0] = number
        return np.rint(image.clip(0, 255)).astype(np.uint8), ids

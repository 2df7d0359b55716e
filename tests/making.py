"""Small masks, clips and data sets for tests."""

import numpy as np
from PIL import Image
from pycocotools import mask as coco

from masktween.formats import mots_text
from masktween.labels import Clip, Mask, Rle

HEIGHT, WIDTH = 48, 64

# The smallest model that still goes through every layer.
SPECK = {
    "recipe": "thesis-tiny",
    "backbone": {"crop_size": 32, "features": 8, "epochs": 2, "epoch_samples": 24},
    "transformer": {"map_size": 8, "width": 12, "encoders": 1, "epochs": 1, "epoch_samples": 16},
}


def encode(pixels):
    counts = coco.encode(np.asfortranarray(pixels, np.uint8))["counts"].decode()
    return Rle(*pixels.shape, counts)


def decode(rle):
    return coco.decode({"size": rle.size, "counts": rle.counts.encode()}).astype(bool)


def rectangle(x, y, w, h):
    pixels = np.zeros((HEIGHT, WIDTH), bool)
    pixels[y : y + h, x : x + w] = True
    return pixels


def mask(frame, x=10, y=10, w=12, h=8, track="1001", category="car", **rest):
    return Mask(frame, track, category, encode(rectangle(x, y, w, h)), **rest)


def write_frames(folder, numbers, size=(WIDTH, HEIGHT)):
    folder.mkdir(parents=True, exist_ok=True)
    for number in numbers:
        Image.new("RGB", size, (number % 256, 90, 160)).save(folder / f"{number:06}.png")
    return folder


def write_sequence(root, name, frames=8):
    masks = [mask(frame, x=10 + frame) for frame in range(frames)]
    mots_text.write(root / "instances_txt" / f"{name}.txt", Clip(tuple(masks)))
    write_frames(root / "training" / "image_02" / name, range(frames))
    return root / "instances_txt" / f"{name}.txt"


def line(one):
    return f"{one.frame} {one.track} 1 {one.rle.height} {one.rle.width} {one.rle.counts}\n"

"""Small masks, clips and data sets for tests."""

from fractions import Fraction

import av
import cv2
import numpy as np
from PIL import Image
from pycocotools import mask as coco

from masktween.formats import mots_text
from masktween.formats.catalog import FORMATS
from masktween.formats.frames import Frames
from masktween.labels import Clip, Mask, Rle
from masktween.storage import write_text

HEIGHT, WIDTH = 48, 64

# The smallest model that still goes through every layer.
SPECK = {
    "recipe": "thesis-tiny",
    "backbone": {"crop_size": 32, "features": 8, "epochs": 2, "epoch_samples": 24},
    "transformer": {"map_size": 8, "width": 12, "encoders": 1, "epochs": 1, "epoch_samples": 16},
}
VISTR_SPECK = {
    "recipe": "vistr-tiny",
    "network": {"short_side": 48, "long_side": 64, "layers": 1},
    "transformer": {"frames": 3, "epochs": 1, "epoch_samples": 2},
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


def texture(height, width, colour, seed):
    blots = np.random.default_rng(seed).normal(0, 22, (height // 6 + 2, width // 6 + 2, 3))
    return (colour + cv2.resize(blots, (width, height))).clip(0, 255).astype(np.uint8)


def filmed(masks):
    """Frames in which each mask is an orange thing before a bluish backdrop."""
    images = {}
    for one in masks:
        image = images.setdefault(one.frame, texture(*one.rle.size, (70, 100, 140), 0))
        patch = one.rle.patch()
        if patch.pixels.size:
            skin = texture(*one.rle.size, (215, 130, 50), 1)[: patch.box.h, : patch.box.w]
            np.copyto(image[patch.window.slices(0, 0)], skin, where=patch.pixels[..., None])
    return Frames(
        {n: cv2.imencode(".bmp", rgb[..., ::-1])[1].tobytes() for n, rgb in images.items()}
    )


def write_frames(folder, numbers, size=(WIDTH, HEIGHT)):
    folder.mkdir(parents=True, exist_ok=True)
    for number in numbers:
        Image.new("RGB", size, (number % 256, 90, 160)).save(folder / f"{number:06}.png")
    return folder


def write_sequence(root, name, frames=8):
    masks = [mask(frame, x=10 + frame) for frame in range(frames)]
    write_text(root / "instances_txt" / f"{name}.txt", mots_text.text_of(Clip(tuple(masks))))
    write_frames(root / "training" / "image_02" / name, range(frames))
    return root / "instances_txt" / f"{name}.txt"


def line(one):
    return f"{one.frame} {one.track} 1 {one.rle.height} {one.rle.width} {one.rle.counts}\n"


def write_video(path, pictures, codec="libx264", times=None, rotation=0, **options):
    """`times` are in milliseconds."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 25, options)
        stream.height, stream.width = pictures[0].shape[:2]
        if times:
            stream.codec_context.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for number, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
            if times:
                frame.pts, frame.time_base = times[number], Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def pixels_of(clip):
    """What a round trip must keep."""
    return {(m.frame, m.track, m.category): m.rle for m in clip.masks}


def output_for(folder, format, name="out"):
    return folder / f"{name}{''.join(FORMATS[format].suffixes[:1])}"

"""Draw the README's picture from what `make run` wrote: python docs/figure.py"""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw

from masktween.datasets.loading import read_clip
from masktween.formats.frames import Frames
from masktween.labels import Window

SCALE, FIRST = 2, 8
frames = Frames.open(Path("runs/sample/video/training/image_02/test-00"))
masks = read_clip(Path("runs/filled.txt")).masks
panels = []
for frame, title in enumerate(("keyframe", "filled by masktween", "keyframe"), FIRST):
    height, width = frames.size(frame)
    image = cv2.resize(frames[frame], None, fx=SCALE, fy=SCALE, interpolation=cv2.INTER_CUBIC)
    colour = (255, 255, 255) if title == "keyframe" else (120, 255, 90)
    for mask in (mask for mask in masks if mask.frame == frame):
        pixels = mask.rle.patch().cut(Window(0, 0, width, height)).repeat(SCALE, 0).repeat(SCALE, 1)
        outlines, _ = cv2.findContours(pixels.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
        cv2.drawContours(image, outlines, -1, colour, 2, cv2.LINE_AA)
    panel, corner = Image.fromarray(image), (14, SCALE * height - 44)
    ImageDraw.Draw(panel).text(corner, title, colour, font_size=30, stroke_width=2, stroke_fill=0)
    panels.append(np.pad(panel, ((0, 0), (3, 3), (0, 0)), constant_values=255))
Image.fromarray(np.hstack(panels)).save("docs/sample.jpg", quality=88)

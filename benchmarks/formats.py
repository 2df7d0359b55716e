"""Time each format's reader and writer beside its bare parser and codec, on the same files.

    python -m benchmarks.formats LABELS

Bare means the library calls alone: the parser or PNG codec and, where a file holds masks in a
code of their own, turning each into or out of the pixels that it spans: the frame for COCO's code,
and the mask's box for CVAT's and LabelMe's. "Parser" leaves that last part out.
"""

import base64
import io
import json
import shutil
import sys
import tempfile
import time
from dataclasses import replace
from itertools import count
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import Image
from pycocotools import mask as coco

from masktween.datasets.loading import load, read_clip
from masktween.datasets.saving import write_clip
from masktween.formats.catalog import FORMATS


def seconds(function, *arguments) -> float:
    timings = []
    for _ in range(3):
        started = time.perf_counter()
        function(*arguments)
        timings.append(time.perf_counter() - started)
    return min(timings)


def parsed(name: str, path: Path):
    if name == "mots":
        return [line.split() for line in path.read_text().splitlines()]
    if name.startswith("cvat"):
        return ElementTree.parse(path)
    if path.is_file() or name == "labelme":
        return [json.loads(one.read_bytes()) for one in sorted(path.glob("*")) or [path]]
    return [Image.open(one).copy() for one in sorted(path.rglob("*.png"))]


def dump(name: str, content, path: Path) -> None:
    path.mkdir(exist_ok=True)
    if name == "mots":
        (path / "0").write_text("\n".join(map(" ".join, content)))
    elif name.startswith("cvat"):
        content.write(path / "0")
    for number, one in enumerate(content if name != "mots" and isinstance(content, list) else ()):
        if isinstance(one, Image.Image):
            one.save(path / f"{number}.png")
        else:
            (path / str(number)).write_text(json.dumps(one))


def decoders(name: str, content) -> list:
    """A call for each mask, that gives its pixels."""
    if name == "mots":
        rles = [{"size": list(map(int, line[3:5])), "counts": line[5]} for line in content]
    elif name == "coco":
        rles = [one["segmentation"] for one in content[0]["annotations"]]
    elif name == "youtube-vis":
        own = (one for track in content[0]["annotations"] for one in track["segmentations"] if one)
        return [lambda one=one: coco.decode(coco.frPyObjects(one, *one["size"])) for one in own]
    elif name == "labelme":
        own = (shape["mask"] for file in content for shape in file["shapes"])
        return [lambda t=t: np.asarray(Image.open(io.BytesIO(base64.b64decode(t)))) for t in own]
    elif name.startswith("cvat"):
        own = (one for one in content.iter("mask") if one.get("outside") != "1")
        return [lambda one=one: cvat_pixels(one) for one in own]
    else:
        rles = []
    return [lambda rle=rle: coco.decode(rle) for rle in rles]


def cvat_pixels(mask):
    runs = np.array(mask.get("rle").split(","), int)
    return np.repeat(np.arange(runs.size) % 2 == 1, runs).reshape(int(mask.get("height")), -1)


def encode(name: str, pixels) -> None:
    if name == "labelme":
        Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
        base64.b64encode(file.getvalue())
    elif name.startswith("cvat"):
        line = pixels.ravel()
        str(np.diff(np.flatnonzero(line[1:] != line[:-1])).tolist())
    else:
        coco.encode(pixels)


def main(labels: Path, scratch: Path) -> None:
    clip, numbers = replace(read_clip(labels), ignored=()), count()
    print(f"{len(clip.masks):,} masks; microseconds a mask, and ours over bare")
    print("| Format | Read | ÷ bare | ÷ parser | Write | ÷ bare | ÷ parser |")
    for name, kind in FORMATS.items():

        def write(name=name, suffixes=kind.suffixes[:1]) -> Path:
            write_clip(
                path := scratch / str(next(numbers)) / "".join(["out", *suffixes]), clip, name
            )
            return path

        content = parsed(name, path := write())
        calls = decoders(name, content)
        decoding = seconds(lambda calls=calls: [call().shape for call in calls])
        some = [call() for call in calls[:: max(len(calls) // 100, 1)]]
        encoding = seconds(lambda name=name, some=some: [encode(name, one) for one in some])
        encoding *= len(calls) / max(len(some), 1)
        cells = []
        for ours, parser, codec in (
            (seconds(load, path), seconds(parsed, name, path), decoding),
            (seconds(write), seconds(dump, name, content, scratch / "bare"), encoding),
        ):
            cells += [f"{1e6 * ours / len(clip.masks):.0f}"]
            cells += [f"{ours / (parser + codec):.1f}", f"{ours / parser:.1f}"]
        print("|", " | ".join([name, *cells]), "|", flush=True)
        shutil.rmtree(scratch / "bare")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))

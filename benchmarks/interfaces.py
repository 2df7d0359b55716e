"""Time filling through each interface, as a ratio to decoding the same frames and nothing more.

python -m benchmarks.interfaces MODEL_FOLDER FRAMES LABELS

The clip is cut to three frames, taken whole, and repeated ten times. Every second frame is filled.
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import mlflow

from benchmarks.measure import measure
from masktween import api
from masktween.datasets.loading import read_clip
from masktween.datasets.saving import write_clip
from masktween.formats import boxes_csv
from masktween.formats.frames import numbered
from masktween.formats.images import read_image
from masktween.labels import Clip
from masktween.labels.hiding import Task, hide
from masktween.registry.messages import request_of
from masktween.registry.packaging import save_model


def seconds(function, *arguments, **options) -> float:
    started = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - started


def lay_out(folder: Path, images: dict[int, Path], clip: Clip, repeats: int) -> Task:
    (folder / "frames").mkdir(parents=True)
    masks = []
    for repeat in range(repeats):
        start = repeat * (max(images) + 1)
        for frame, path in images.items():
            (folder / "frames" / f"{start + frame}{path.suffix}").symlink_to(path.resolve())
        masks += [
            replace(mask, frame=start + mask.frame, track=f"{repeat + 1}{mask.track}")
            for mask in clip.masks
            if mask.frame in images
        ]
    task = hide(Clip(tuple(masks)), every=2)
    write_clip(folder / "keyframes.txt", task.keyframes)
    boxes_csv.write(folder / "boxes.csv", task.boxes)
    return task


def request(images: dict[int, Path], task: Task) -> dict:
    files = {frame: path.read_bytes() for frame, path in images.items()}
    return request_of(files, task.keyframes, task.boxes).model_dump()


def main(model: Path, frames: Path, labels: Path, scratch: Path) -> None:
    images, clip = numbered(frames), read_clip(labels)
    save_model(model, scratch / "served")
    served = mlflow.pyfunc.load_model(str(scratch / "served"))
    middle = hide(Clip(tuple(m for m in clip.masks if m.frame in images)), 2).hidden[0].frame
    nearest = sorted(images, key=lambda frame: abs(frame - middle))[:3]
    inputs = ({frame: images[frame] for frame in nearest}, 1), (images, 1), (images, 10)
    print("| Frames | Masks | Model | Python | pyfunc | Command | Command's memory |")
    for number, (chosen, repeats) in enumerate(inputs):
        folder = scratch / str(number)
        task = lay_out(folder, chosen, clip, repeats)
        laid, boxes = numbered(folder / "frames"), folder / "boxes.csv"
        paths = folder / "frames", folder / "keyframes.txt", folder / "out.txt"
        floor = sum(seconds(read_image, path) for path in laid.values())
        for name in "interpolate", model:
            python = seconds(api.fill, *paths, boxes=boxes, model=name)
            pyfunc = seconds(served.predict, [request(laid, task)]) if name == model else None
            options = "--masks", paths[1], "--out", paths[2], "--boxes", boxes, "--model", name
            line = [sys.executable, "-m", "masktween", "fill", *map(str, (paths[0], *options))]
            status, command, gigabytes = measure(line, quiet=True)
            assert status == 0
            cells = [
                f"{t:.2f} s ({t / floor:.1f}x)" if t else "" for t in (python, pyfunc, command)
            ]
            row = len(laid), len(task.hidden), Path(name).name, *cells, f"{gigabytes:.2f} GB"
            print("|", " | ".join(map(str, row)), "|", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(*map(Path, sys.argv[1:4]), Path(temporary))

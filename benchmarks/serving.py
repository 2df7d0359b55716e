"""The served model against `fill`, under load, and the filling DAG against `fill`.

python -m benchmarks.serving FRAMES LABELS [MINUTES_OF_LOAD]

Every second frame of the clip is filled from boxes, by the default model.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import requests

from benchmarks.measure import seconds
from masktween import api
from masktween.datasets.loading import read_clip
from masktween.datasets.saving import write_clip
from masktween.formats import boxes_csv
from masktween.formats.frames import numbered
from masktween.labels import Clip
from masktween.labels.hiding import Task, hide
from masktween.models.tween.settings import SHIPPED
from masktween.registry.client import Registry
from masktween.registry.messages import request_of
from masktween.registry.packaging import save_model

CLIENTS, TURNS, CLIPS, SHORT = 16, 3, 12, 9
MODEL = "models:/bench/1"


def lay_out(folder: Path, images: dict[int, Path], clip: Clip) -> Task:
    (folder / "frames").mkdir(parents=True)
    for path in images.values():
        (folder / "frames" / path.name).symlink_to(path.resolve())
    task = hide(Clip(tuple(mask for mask in clip.masks if mask.frame in images)), every=2)
    write_clip(folder / "keyframes.txt", task.keyframes)
    boxes_csv.write(folder / "boxes.csv", task.boxes)
    return task


def request(images: dict[int, Path], task: Task) -> dict:
    files = {frame: path.read_bytes() for frame, path in images.items()}
    return request_of(files, task.keyframes, task.boxes).model_dump()


def started(scratch: Path) -> tuple[psutil.Popen, str]:
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    save_model(SHIPPED, scratch / "model")
    with Registry.opened(scratch) as registry:
        registry.client.create_registered_model("bench")
        registry.client.create_model_version("bench", (scratch / "model").as_uri())
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = MODEL, f"--port={port}", f"--workdir={scratch}"
    server = psutil.Popen(
        [sys.executable, "-m", "masktween", "serve", *options], stderr=subprocess.DEVNULL
    )
    while server.poll() is None:
        with suppress(requests.ConnectionError):
            requests.get(f"http://127.0.0.1:{port}/health")
            return server, f"http://127.0.0.1:{port}/invocations"
        time.sleep(0.2)
    sys.exit("the server did not start")


def throughput(address: str, body: bytes, folder: Path, masks: int) -> float:
    """In turns, each keeping its best. Return `fill`'s seconds."""
    given = folder / "frames", folder / "keyframes.txt", folder / "out.txt"
    model, here, served = api.load_model(), [], []
    for _ in range(TURNS):
        here.append(seconds(api.fill, *given, boxes=folder / "boxes.csv", model=model))
        served.append(seconds(lambda: requests.post(address, body).json()["predictions"]))
    print(
        f"{masks} masks, {len(body) / 1e6:.1f} MB: fill {masks / min(here):.0f} a second, "
        f"served {masks / min(served):.0f} ({min(here) / min(served):.0%})"
    )
    return min(here)


def batch(folder: Path, alone: float, frames: int) -> None:
    for name in "frames", "keyframes.txt", "boxes.csv":
        (place := folder / "all" / Path(name).stem).mkdir(parents=True)
        for clip in range(CLIPS):
            copy = shutil.copytree if name == "frames" else shutil.copyfile
            copy(folder / name, place / f"{clip}{Path(name).suffix}")
    places = [folder / "all" / name for name in ("frames", "keyframes", "out", "boxes")]
    whole, again = (
        seconds(api.fill_all, *places[:3], boxes=places[3], workdir=folder / "runs") for _ in "12"
    )
    print(
        f"fill-all, {CLIPS * frames:,} frames: {whole:.1f} s, "
        f"{whole / alone / CLIPS:.2f} times fill; {again:.1f} s when up to date"
    )


def load(server: psutil.Popen, address: str, body: bytes, minutes: int) -> None:
    end, right = time.monotonic() + 60 * minutes, requests.post(address, body).content

    def client(_: int) -> Counter[bool]:
        answers: Counter[bool] = Counter()
        while time.monotonic() < end:
            answers[requests.post(address, body).content == right] += 1
        return answers

    with ThreadPoolExecutor(CLIENTS) as pool:
        clients, memory = pool.map(client, range(CLIENTS)), []
        for _ in range(minutes):
            memory.append(max(time.sleep(1) or server.memory_info().rss for _ in range(60)))
        answers = sum(clients, Counter())
    print(f"{CLIENTS} clients: {answers[True]:,} right answers and {answers[False]} others")
    print("MB at most, in each minute:", *(round(one / 1e6) for one in memory))


def main(frames: Path, labels: Path, minutes: int, scratch: Path) -> None:
    images, clip = numbered(frames), read_clip(labels)
    short = dict(list(images.items())[len(images) // 2 :][:SHORT])
    server, address = started(scratch)
    try:
        for chosen in images, short:
            task = lay_out(folder := scratch / str(len(chosen)), chosen, clip)
            body = json.dumps({"inputs": [request(chosen, task)]}).encode()
            alone = throughput(address, body, folder, len(task.hidden))
            if chosen is images and not minutes:
                batch(folder, alone, len(images))
        if minutes:
            load(server, address, body, minutes)
    finally:
        server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(*map(Path, sys.argv[1:3]), int([*sys.argv, 0][3]), Path(temporary))

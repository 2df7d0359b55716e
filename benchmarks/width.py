"""Every feature through every interface, as a ratio to decoding the same videos and nothing more.

python -m benchmarks.width SCRATCH PROPOSER [SCENE]...

The scenes are generated in SCRATCH, and kept for the next run. PROPOSER is a trained VisTR.
"""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, pairwise
from pathlib import Path

import cv2
import requests
import yaml

from benchmarks.measure import command, decode, seconds
from benchmarks.orchestration import SETTINGS, STEPS
from benchmarks.scenes import SCENES
from benchmarks.serving import started
from masktween import api
from masktween.datasets.loading import read_clip
from masktween.formats.frames import Frames
from masktween.labels import Clip, by_frame
from masktween.registry.messages import request_of

Row = tuple[str, float, float | None]  # what, seconds, gigabytes
_MOST_PROPOSED = 100  # frames, as each takes about a second


def bodies(video: Path, keys: Path) -> Iterator[bytes]:
    """A request for each gap, which keeps 4K within the server's limit."""
    frames, drawn = Frames.open(video), by_frame(read_clip(keys).masks)
    files = {
        n: cv2.imencode(".jpg", frames.read(n)[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
        for n in frames.numbers
    }
    for first, last in pairwise(sorted(drawn)):
        images = {n: files[n].tobytes() for n in range(first, last + 1)}
        request = request_of(images, Clip((*drawn[first], *drawn[last])))
        yield json.dumps({"inputs": [request.model_dump()]}).encode()


def served(scene: Path, scratch: Path) -> tuple[float, float]:
    """Two clients share the requests."""
    videos = sorted((scene / "frames").iterdir())
    sent = [body for one in videos for body in bodies(one, scene / "keys" / f"{one.stem}.txt")]
    server, address = started(scratch)
    try:
        with ThreadPoolExecutor(2) as pool:
            took = seconds(
                lambda: [
                    *pool.map(lambda one: requests.post(address, one).raise_for_status(), sent)
                ]
            )
        status = Path(f"/proc/{server.pid}/status").read_text().partition("VmHWM:")[2]
        return took, int(status.split()[0]) / 1e6
    finally:
        server.terminate()


def labelling(scene: Path, out: Path) -> Iterator[Row]:
    frames, keys, truth = (scene / name for name in ("frames", "keys", "truth"))
    yield "`fill`", *command("fill", frames, "--masks", keys, "--out", out / "filled")
    model = api.load_model()
    yield "`fill` from Python", seconds(api.fill, frames, keys, out / "again", model=model), None
    yield "The server", *served(scene, out / "server")
    again = "--masks", out / "filled", "--out", out / "kept", "--review", out / "review"
    yield "Review", *command("fill", frames, *again)
    yield "`score`", *command("score", out / "filled", "--truth", truth, "--skip", keys)
    yield "`convert`", *command("convert", truth, "--out", out / "cvat", "--format", "cvat-video")


def steps(scene: Path, out: Path) -> Iterator[Row]:
    """As `dvc repro` starts them, with 32 samples for each training."""
    for name in "frames", "truth":
        shutil.copytree(scene / name, out / "data", dirs_exist_ok=True)
    (out / "params.yaml").write_text(yaml.dump({"data": "data", **SETTINGS}))
    for step in STEPS.split():
        yield f"Step: {step}", *command("stage", step, cwd=out)


def proposed(scene: Path, out: Path, model: str) -> Iterator[Row]:
    given = scene / "frames" / "0.mp4", "--model", model, "--out", out / "proposed.json"
    yield "`propose`", *command("propose", *given)


if __name__ == "__main__":
    scratch, proposer, *names = sys.argv[1:]
    for name in names or SCENES:
        if not (scene := Path(scratch, name).resolve()).exists():
            SCENES[name].write(scene)
        floor = min(seconds(decode, *(scene / "frames").iterdir()) for _ in range(2))
        print(f"{name}: decoding takes {floor:.3f} s")
        is_short = SCENES[name].frames * SCENES[name].clips <= _MOST_PROPOSED
        with tempfile.TemporaryDirectory() as temporary:
            given = scene, Path(temporary)
            proposals = proposed(*given, proposer) if is_short else ()
            for what, took, memory in chain(labelling(*given), proposals, steps(*given)):
                held = f"{memory:.2f} GB" if memory else ""
                print(f"| {what} | {took:.2f} s | {held} | {took / floor:.1f} |", flush=True)

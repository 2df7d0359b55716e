"""How `fill` grows with the length of a 1080p video, and the review page with its masks.

    python -m benchmarks.length [video|review]

The video is a generated stretch of 100 frames, whose packets are repeated.
"""

import shutil
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import av
import cv2
import numpy as np
from playwright.sync_api import expect, sync_playwright

from benchmarks.measure import command, decode, seconds
from masktween import api
from masktween.datasets.saving import write_clip
from masktween.labels import Clip, Mask, Patch, Rle

_STRETCH, _SIDE = 100, 64
_RNG = np.random.default_rng(0)
_DISC = cv2.circle(np.zeros((_SIDE, _SIDE), np.uint8), (32, 32), 30, 1, -1) > 0


def place(frame: int, number: int) -> tuple[int, int]:
    swing = round(40 * np.sin(2 * np.pi * frame / _STRETCH))
    return 100 + 170 * (number % 10) + swing, 100 + 170 * (number // 10)


def write_video(path: Path, frames: int, objects: int, size=(1080, 1920)) -> None:
    backdrop = cv2.resize(_RNG.integers(40, 160, (68, 120, 3), np.uint8), size[::-1])
    with av.open(str(path.with_name("once.mp4")), "w") as container:
        stream = container.add_stream("libx264", 25, {"preset": "veryfast"})
        stream.height, stream.width = size
        for frame in range(_STRETCH):
            picture = backdrop.copy()
            for x, y in (place(frame, number) for number in range(objects)):
                picture[y : y + _SIDE, x : x + _SIDE][_DISC] = 230, 140, 40
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
        container.mux(stream.encode())
    with av.open(str(path), "w") as container:
        for repeat in range(frames // _STRETCH):
            with av.open(str(path.with_name("once.mp4"))) as once:
                stream = stream if repeat else container.add_stream_from_template(once.streams[0])
                for packet in (one for one in once.demux() if one.size):
                    shift = repeat * _STRETCH * packet.duration
                    packet.pts, packet.dts, packet.stream = (
                        packet.pts + shift,
                        packet.dts + shift,
                        stream,
                    )
                    container.mux(packet)


def write_keyframes(path: Path, frames: int, objects: int, every: int) -> None:
    once = {
        (frame, n): Mask(
            0, str(1001 + n), "car", Rle.from_patch(Patch(*place(frame, n), _DISC), 1080, 1920)
        )
        for frame in range(_STRETCH)
        for n in range(objects)
    }
    drawn = (f for f in range(frames) if f % every == 0 or f == frames - 1)
    write_clip(
        path,
        Clip(tuple(replace(once[f % _STRETCH, n], frame=f) for f in drawn for n in range(objects))),
    )


def video(folder: Path) -> None:
    print("| Frames | Keyframes apart | Seconds | ÷ decoding alone | GB |")
    for frames, every in (1_000, 10), (10_000, 10), (1_000, 100):
        write_video(path := folder / "clip.mp4", frames, 1)
        write_keyframes(keys := folder / f"keys-{frames}-{every}.txt", frames, 1, every)
        if frames == 1_000:
            floor = seconds(decode, path) / frames
        took, peak = command("fill", path, "--masks", keys, "--out", keys.with_suffix(".json"))
        print(
            f"| {frames:,} | {every} | {took:.1f} | {took / frames / floor:.1f} | {peak:.2f} |",
            flush=True,
        )


def review(folder: Path) -> None:
    write_video(folder / "clip.mp4", 1_000, 50)
    write_keyframes(folder / "keys.txt", 1_000, 50, 10)
    given = folder / "clip.mp4", folder / "keys.txt", folder / "out.txt"
    api.fill(*given, model="interpolate")
    started = time.perf_counter()
    api.fill(
        given[0], given[2], folder / "again.txt", model="interpolate", review=folder / "review"
    )
    print(f"Filling 50,000 masks again, with the page: {time.perf_counter() - started:.1f} s")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        started = time.perf_counter()
        page.goto((folder / "review" / "index.html").as_uri())
        expect(page.locator("#frame")).to_have_text("Frame 0")
        print(f"Opening it: {time.perf_counter() - started:.2f} s")
        for name, stride in ("A step", 1), ("A jump", 97):
            script = """async (stride) => {
                const started = performance.now();
                for (let n = 1; n <= 50; n++) {
                    await go({ place: (n * stride) % 1000 });
                    await new Promise(requestAnimationFrame);
                }
                return (performance.now() - started) / 50;
            }"""
            print(f"{name}: {page.evaluate(script, stride):.0f} ms")


if __name__ == "__main__":
    for part in [video, review]:
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            with tempfile.TemporaryDirectory() as temporary:
                part(Path(temporary))

"""Run a command, and print its wall time and the peak memory of all its processes together.

python benchmarks/measure.py masktween run --data kitti_mots --recipe thesis-small
"""

import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import av
import psutil


def seconds(function, *arguments, **options) -> float:
    started = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - started


def measure(
    command: list[str], quiet: bool = False, cwd: Path | None = None
) -> tuple[int, float, float]:
    """Exit status, seconds, and gigabytes resident, mapped files included."""
    started, peak = time.perf_counter(), 0
    root = psutil.Popen(command, stdout=subprocess.DEVNULL if quiet else None, cwd=cwd)
    while root.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [root, *root.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in family))
        time.sleep(min(0.02 + (time.perf_counter() - started) / 100, 0.5))
    return root.returncode, time.perf_counter() - started, peak / 1e9


def python(*words: object, cwd: Path | None = None) -> tuple[float, float]:
    """Seconds and gigabytes of a command that must succeed."""
    status, took, gigabytes = measure([sys.executable, *map(str, words)], True, cwd)
    assert status == 0, words
    return took, gigabytes


command = partial(python, "-m", "masktween")


def decode(*videos: Path) -> None:
    """The floor of all work on video."""
    for path in videos:
        with av.open(str(path)) as container:
            container.streams.video[0].thread_type = "AUTO"
            for frame in container.decode(video=0):
                frame.to_ndarray(format="rgb24")


if __name__ == "__main__":
    status, took, gigabytes = measure(sys.argv[1:])
    print(f"exit {status} after {took / 60:.1f} min, with at most {gigabytes:.2f} GB")
    sys.exit(status)

"""Run a command, and print its wall time and the peak memory of all its processes together.

python benchmarks/measure.py masktween run --data kitti_mots --recipe thesis-small
"""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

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


if __name__ == "__main__":
    status, seconds, gigabytes = measure(sys.argv[1:])
    print(f"exit {status} after {seconds / 60:.1f} min, with at most {gigabytes:.2f} GB")
    sys.exit(status)

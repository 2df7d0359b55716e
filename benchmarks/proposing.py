"""`propose` on a short video and on one ten times as long, against decoding them alone.

python -m benchmarks.proposing MODEL FRAMES [COUNT]

The videos play the folder's frames forth and back.
"""

import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from benchmarks.measure import command, seconds
from masktween.formats.frames import Frames
from tests.making import write_video

if __name__ == "__main__":
    model, frames, short = sys.argv[1], Frames.open(Path(sys.argv[2])), int([*sys.argv, 30][3])
    pictures = [frames[number] for number in frames.numbers[:short]]
    pictures = [one[: len(one) // 2 * 2, : one.shape[1] // 2 * 2] for one in pictures]
    with tempfile.TemporaryDirectory() as scratch:
        for count in short, 10 * short:
            shown = list(islice(cycle(pictures + pictures[::-1]), count))
            video = Frames.open(path := write_video(Path(scratch, f"{count}.mp4"), shown))
            floor = sum(seconds(video.read, number) for number in video.numbers)
            out = path.with_suffix(".json")
            took, gigabytes = command("propose", path, "--model", model, "--out", out)
            pace = f"{count / took:.2f} a second, {took / floor:.0f} times decoding"
            print(f"{count} frames: {pace}, {gigabytes:.2f} GB")

"""Whether the suggested frames and the estimate of quality can be trusted.

    python -m benchmarks.advice DATA [--test]

A frame is drawn by taking all its true masks as keyframes, and those then score 100.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.footage import ROWS, TEST, Row, Video, kitti, val_videos
from masktween import api
from masktween.datasets.saving import write_clip
from masktween.filling import fill_clip
from masktween.filling.suggesting import suggest
from masktween.formats import boxes_csv
from masktween.formats.frames import Frames
from masktween.labels import Clip
from masktween.metrics.masks import score_mask

_SHARE = 0.1  # of the frames that were filled, so many are drawn


def drawn(filler, row: Row, video: Video) -> Iterator[dict]:
    """The scores of the hidden masks, before and after drawing frames in each way."""
    task, frames = video.task(row.every), Frames.open(video.folder)
    boxes = task.boxes if row.boxes else None
    first = fill_clip(filler, frames, task.keyframes, boxes).clip
    open_frames = sorted({mask.frame for mask in task.hidden})
    count = max(round(_SHARE * len(open_frames)), 1)
    even = ((np.arange(count) + 0.5) * len(open_frames) / count).astype(int)
    ways = {
        "before": set(),
        "evenly": {open_frames[at] for at in even},
        "suggested": {one.frame for one in suggest(first, count)},
    }
    for way, chosen in ways.items():
        masks = {mask.key: mask for mask in first.masks}
        masks |= {mask.key: mask for mask in task.hidden if mask.frame in chosen}
        again = fill_clip(filler, frames, Clip(tuple(masks.values())), boxes).clip
        answers = {mask.key: mask.rle for mask in again.masks}
        for true in task.hidden:
            j, f, *_ = score_mask(answers.get(true.key), true.rle)
            yield {"way": way, "J": j, "F": f, "drawn": true.frame in chosen}


def estimated(filler, row: Row, videos: list[Video]) -> api.Estimate:
    with tempfile.TemporaryDirectory() as scratch:
        keys, boxes = Path(scratch, "keys"), Path(scratch, "boxes")
        for video in videos:
            write_clip(keys / f"{video.name}.txt", video.task(row.every).keyframes)
            boxes_csv.write(boxes / f"{video.name}.csv", video.task(row.every).boxes)
        given = boxes if row.boxes else None
        return api.estimate(videos[0].folder.parent, keys, boxes=given, model=filler)


def main(data: Path, is_test: bool) -> None:
    videos = {"cars": list(kitti(data, TEST))} if is_test else val_videos(data)
    filler = api.load_model()
    print("| Row | J / F | Estimate of J | of F | J gained (masks drawn): evenly | suggested |")
    for row in (row for row in ROWS if row.footage in videos):
        own = videos[row.footage]
        scores = pd.DataFrame(one for video in own for one in drawn(filler, row, video))
        means, counts = scores.groupby("way").mean(), scores.groupby("way")["drawn"].sum()
        found, before = estimated(filler, row, own), means.loc["before"]
        cells = [f"{row.footage}, every {row.every}, {'boxes' if row.boxes else 'none'}"]
        cells += [f"{before.J:.1f} / {before.F:.1f}"]
        cells += [f"{r.expected:.1f} ({r.lower:.1f} to {r.upper:.1f})" for r in (found.J, found.F)]
        cells += [f"{means.J[w] - before.J:.2f} ({counts[w]})" for w in ("evenly", "suggested")]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--test" in sys.argv)

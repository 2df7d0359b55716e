"""Score SAM 2.1 on a seeded sample of each row, and keep its score for every mask.

    python -m benchmarks.peer DATA [cars|davis]

The whole sample takes over an hour on two cores. It can be stopped, and goes on where it was.
"""

import hashlib
import random
import sys
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

import pandas as pd

from benchmarks.footage import MASK, ROWS, Row, Video, scored, val_videos
from masktween.api import load_model
from masktween.labels import Clip
from masktween.labels.hiding import Task

SCORES = Path(__file__).with_name("sam2.csv")
_MASKS_A_ROW = 100
_SPAN = 6  # frames of one track that are sampled together, so that the rows share encodings


def kept_scores() -> pd.DataFrame:
    return pd.read_csv(SCORES, dtype={"clip": str, "track": str})


def spans(videos: list[Video]) -> list[tuple[Video, str, int]]:
    """Every stretch of a track that holds a hidden mask, in a seeded order."""
    found = [
        (video, *span)
        for video in videos
        for span in sorted({(m.track, m.frame // _SPAN * _SPAN) for m in video.task(_SPAN).hidden})
    ]
    random.Random(0).shuffle(found)
    return found


def part(task: Task, track: str, first: int) -> Task:
    """The track's hidden masks in one span, with the keyframes next to them."""
    hidden = tuple(m for m in task.hidden if m.track == track and first < m.frame < first + _SPAN)
    near = {(mask.frame + step, track) for mask in hidden for step in (-1, 1)}
    return Task(Clip(tuple(m for m in task.keyframes.masks if m.key in near)), hidden)


def sample(videos: dict[str, list[Video]]) -> Iterator[tuple[Row, Video, Task]]:
    counts = dict.fromkeys(ROWS, 0)
    for turn in zip_longest(*map(spans, videos.values())):
        for footage, span in zip(videos, turn, strict=True):
            for row in ROWS:
                if span and row.footage == footage and counts[row] < _MASKS_A_ROW:
                    video, track, first = span
                    task = part(video.task(row.every), track, first)
                    counts[row] += len(task.hidden)
                    if task.hidden:
                        yield row, video, task


def _share_encodings(model) -> None:
    """The rows show SAM many of the same crops. This changes no score, and is never timed."""
    encode, recent = model.get_image_features, {}

    def shared(pixels, **options):
        key = hashlib.sha256(pixels.float().cpu().numpy().tobytes()).digest()
        recent[key] = recent.pop(key, None) or encode(pixels, **options)
        while len(recent) > 16:
            del recent[next(iter(recent))]
        return recent[key]

    model.get_image_features = shared


def main(data: Path, only: list[str]) -> None:
    sam = load_model("sam2")
    _share_encodings(sam._model)
    done = set(kept_scores()[MASK].itertuples(index=False)) if SCORES.exists() else set()
    for row, video, task in sample(val_videos(data)):
        if only and row.footage not in only:
            continue
        if all((*row, video.name, mask.track, mask.frame) in done for mask in task.hidden):
            continue
        scores = scored(sam, row, video, task)[[*MASK, "J", "F"]].round(2)
        scores.to_csv(SCORES, mode="a", header=not SCORES.exists(), index=False)
        print(*row, video.name, scores[["J", "F"]].mean().round(1).to_dict(), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])

"""Accuracy and speed of interpolation, the thesis's model, tween and SAM 2.1, side by side.

    python -m benchmarks.bench DATA OUT [--model MODEL] [--thesis MODEL]

DATA holds `kitti_mots/` and `davis/`. SAM's accuracy is read from its kept scores, and the
others are scored on those same masks. Every speed is measured in this run.
"""

import argparse
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks import plots
from benchmarks.footage import MASK, ROW, ROWS, Row, Video, scored, val_videos
from benchmarks.peer import kept_scores, sample
from masktween import api
from masktween.datasets.saving import write_clip
from masktween.formats import boxes_csv
from masktween.labels import Clip
from masktween.labels.hiding import Task

_WIDER_GAPS = (3, 9, 18)
_TIMED_GAPS = {2: 8, 6: 2}  # that SAM fills, by the keyframes' spacing


def seconds_a_mask(filler, row: Row, tasks: list[tuple[Video, Task]]) -> float:
    """From files on disk to a file on disk, with the model already loaded."""
    seconds = 0.0
    for video, task in tasks:
        with tempfile.TemporaryDirectory() as scratch:
            masks, boxes, out = (Path(scratch, name) for name in ("in.txt", "boxes.csv", "out.txt"))
            write_clip(masks, task.keyframes)
            boxes_csv.write(boxes, task.boxes)
            started = time.perf_counter()
            api.fill(video.folder, masks, out, boxes=boxes if row.boxes else None, model=filler)
            seconds += time.perf_counter() - started
    return seconds / sum(len(task.hidden) for _, task in tasks)


def stretch(video: Video, every: int, gaps: int) -> Task:
    """Whole gaps of one track in a row, so that keyframes are shared as in a long clip."""
    task, span = video.task(every), every * gaps
    present = {mask.key for mask in video.clip.masks}
    for first in task.keyframes.masks:
        keys = {(first.frame + step, first.track) for step in range(span + 1)}
        if first.frame % every == 0 and keys <= present:
            keyframes = tuple(mask for mask in task.keyframes.masks if mask.key in keys)
            return Task(Clip(keyframes), tuple(mask for mask in task.hidden if mask.key in keys))
    raise ValueError(f"{video.name} has no track of {span} frames")


def speeds(fillers, videos: dict[str, list[Video]]) -> pd.DataFrame:
    found = {}
    for row in ROWS:
        own = videos[row.footage]
        tasks = [(video, video.task(row.every)) for video in own]
        for name, filler in fillers.items():
            if name != "SAM 2.1":
                few = name == "thesis" and row != ROWS[0]
                found[*row, name] = seconds_a_mask(filler, row, tasks[-1:] if few else tasks)
            elif row.boxes:
                short = own[0], stretch(own[0], row.every, _TIMED_GAPS[row.every])
                found[*row, name] = seconds_a_mask(filler, row, [short])
            else:  # it does the very same work with a box and without
                found[*row, name] = found[*row._replace(boxes=True), name]
    return 1000 * pd.Series(found).rename_axis([*ROW, "model"]).unstack()[list(fillers)]


def whole_rows(fillers, videos: dict[str, list[Video]], rows: list[Row]) -> pd.DataFrame:
    return pd.concat(
        scored(filler, row, video, video.task(row.every)).assign(model=name)
        for row in rows
        for video in videos[row.footage]
        for name, filler in fillers.items()
    )


def table(scores: pd.DataFrame) -> pd.DataFrame:
    groups = scores.groupby([*ROW, "model"], sort=False)
    cells = groups[["J", "F"]].mean().apply(lambda mean: f"{mean.J:.1f} / {mean.F:.1f}", axis=1)
    shown = cells.unstack()[scores["model"].unique()]
    shown.insert(0, "masks", groups.size().groupby(ROW).max())
    return shown


def show(title: str, rows: pd.DataFrame) -> None:
    present = [row for row in ROWS if row in rows.index]
    print(f"\n{title}\n{rows.loc[present].to_string(float_format='{:.1f}'.format)}", flush=True)


def main(data: Path, out: Path, model: str, thesis: str | None) -> None:
    videos, ours = val_videos(data), api.load_model(model)
    quick = {"interpolation": api.load_model("interpolate"), "tween": ours}
    slow = {"thesis": api.load_model(thesis)} if thesis else {}
    whole = whole_rows({**quick, **ours.variants()}, videos, ROWS)
    show("J / F on all of val", table(whole))

    sam = kept_scores().assign(model="SAM 2.1")
    sampled = [
        scored(filler, *work).assign(model=name)
        for name, filler in {**slow, **quick}.items()
        for work in sample(videos)
    ]
    same = pd.concat([pd.concat(sampled).merge(sam[MASK]), sam])
    show("J / F on the masks that SAM 2.1 was scored on", table(same))

    times = speeds({**slow, **quick, "SAM 2.1": api.load_model("sam2")}, videos)
    show("Milliseconds a mask", times.assign(**{"SAM / tween": times["SAM 2.1"] / times["tween"]}))

    wider = [Row(footage, every, True) for footage in videos for every in _WIDER_GAPS]
    out.mkdir(parents=True, exist_ok=True)
    plots.against_cost(same, times, out / "cost.png")
    by_gap = pd.concat([whole[whole["model"].isin(quick)], whole_rows(quick, videos, wider)])
    plots.against_gap(by_gap, same, out / "gap.png")
    print(f"\nPlots: {out / 'cost.png'} and {out / 'gap.png'}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--model", default="default")
    parser.add_argument("--thesis", help="a trained thesis-small; without it, it is left out")
    main(**vars(parser.parse_args()))

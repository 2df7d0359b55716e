"""Filling as people really ask for it: loose boxes, periodic keyframes, occlusion, a new class.

python -m benchmarks.hardships DATA [--model MODEL] [--test]
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from benchmarks.bench import show, table, whole_rows
from benchmarks.footage import ROW, ROWS, TEST, Row, Video, kitti, val_videos
from masktween import api
from masktween.filling import fill_clip
from masktween.formats.frames import Frames
from masktween.labels import Box, Clip, Mask
from masktween.metrics.masks import score_mask

_EVERY, _COVERED = 6, (2, 3, 4)
_EXTEND = 15  # reaches every undrawn mask; where frames are missing, keyframes are further apart


def overlaps(filled, truths) -> list[float]:
    answers = {mask.key: mask.rle for mask in filled}
    return [score_mask(answers.get(true.key), true.rle).J for true in truths]


def loose_boxes(filler, videos: list[Video], every: int) -> float:
    """J when each side of each box is off by up to 5% of its length, either way."""
    rng, found = np.random.default_rng(0), []
    for video in videos:
        task, boxes = video.task(every), {}
        for key, (x, y, w, h) in task.boxes.items():
            left, top, right, bottom = rng.uniform(-0.05, 0.05, 4) * [w, h, w, h]
            boxes[key] = Box(x + left, y + top, w + right - left, h + bottom - top)
        done = fill_clip(filler, Frames.open(video.folder), task.keyframes, boxes)
        found += overlaps(done.filled, task.hidden)
    return float(np.mean(found))


def periodic(filler, videos: list[Video]) -> str:
    """Keyframes on every sixth frame and nowhere else, no boxes, and `extend`."""
    between, beyond, strays = [], [], 0
    for video in videos:
        drawn = Clip(tuple(mask for mask in video.clip.masks if mask.frame % _EVERY == 0))
        spans = {track: (own[0].frame, own[-1].frame) for track, own in drawn.tracks().items()}
        filled = fill_clip(filler, Frames.open(video.folder), drawn, None, _EXTEND).filled
        made, true = {mask.key for mask in filled}, {mask.key for mask in video.clip.masks}
        strays += len(made - true)
        undrawn = [m for m in video.clip.masks if m.frame % _EVERY and m.track in spans]
        inner = {m.key for m in undrawn if spans[m.track][0] < m.frame < spans[m.track][1]}
        between += [key not in made for key in inner]
        beyond += overlaps(filled, [mask for mask in undrawn if mask.key not in inner])
    missed = f"{100 * np.mean(between):.1f}% of {len(between)} masks between keyframes are missed"
    if not beyond:
        return missed
    return f"{missed}; {np.mean(beyond):.1f} J on {len(beyond)} beyond them; {strays} stray masks"


def _covered_gaps(video: Video) -> Iterator[tuple[Frames, Clip]]:
    """One gap of each track. A piece of the first frame, upside down, hides its middle frames."""
    frames = Frames.open(video.folder)
    for masks in video.clip.tracks().values():
        run: list[Mask] = masks[len(masks) // 3 :][: _EVERY + 1]
        if len(run) <= _EVERY or run[-1].frame - run[0].frame != _EVERY:
            continue
        images = {mask.frame: frames[mask.frame].copy() for mask in run}
        for mask in (run[step] for step in _COVERED):
            image = images[mask.frame]
            window = mask.rle.box().window(0.4).overlap(Box(0, 0, *image.shape[1::-1]).window())
            cover = np.roll(frames[frames.numbers[0]][::-1], image.shape[1] // 2, axis=1)
            image[window.slices(0, 0)] = cover[window.slices(0, 0)]
        files = {n: cv2.imencode(".bmp", rgb[..., ::-1])[1].tobytes() for n, rgb in images.items()}
        yield Frames(files), Clip((run[0], run[-1]))


def occlusions(filler, videos: list[Video]) -> str:
    hidden, visible = [], []
    for frames, keyframes in (gap for video in videos for gap in _covered_gaps(video)):
        made = {mask.frame for mask in fill_clip(filler, frames, keyframes, None).filled}
        for step, frame in enumerate(frames.numbers[1:-1], 1):
            (hidden if step in _COVERED else visible).append(frame in made)
    return (
        f"{100 - 100 * np.mean(hidden):.1f}% of {len(hidden)} hidden frames get no mask, and "
        f"{100 * np.mean(visible):.1f}% of the {len(visible)} next to them get one"
    )


def confidence(scores: pd.DataFrame) -> pd.Series:
    """A mask that was left out counts as the least sure."""
    sure = scores["confidence"].astype(float).fillna(0)
    worst, doubted = scores["J"] <= scores["J"].quantile(0.05), sure <= sure.quantile(0.2)
    return pd.Series(
        {
            "J": scores["J"].mean(),
            "confidence": 100 * sure.mean(),
            "mean error": (100 * sure - scores["J"]).abs().mean(),
            "worst 5% among least sure 20%": 100 * doubted[worst].mean(),
        }
    )


def main(data: Path, model: str, test: bool) -> None:
    videos, ours = val_videos(data), api.load_model(model)
    both = {"interpolation": api.load_model("interpolate"), "tween": ours}
    if test:
        scores = whole_rows(both, {"cars": list(kitti(data, TEST))}, ROWS[:4])
        show("J / F on the test sequence", table(scores))
        show("Confidence", scores.query("model == 'tween'").groupby(ROW).apply(confidence))
        return
    scores = whole_rows({"tween": ours}, videos, ROWS)
    show("Confidence", scores.groupby(ROW).apply(confidence))
    print("All rows together:", confidence(scores).round(1).to_dict(), end="\n\n")
    for footage, own in videos.items():
        for every in 2, 6:
            exact = scores.groupby(ROW)["J"].mean()[footage, every, True]
            cost = exact - loose_boxes(ours, own, every)
            print(f"{footage}, every {every}: loose boxes cost {cost:.2f} J")
        print(f"{footage}, periodic: {periodic(ours, own)}")
        print(f"{footage}, occluded: {occlusions(ours, own)}", flush=True)
    names = sorted(path.name for path in (data / "kitti_mots/training/image_02").iterdir())
    people = [video for video in kitti(data, names, "pedestrian") if video.task(2).hidden]
    rows = [Row("pedestrians", row.every, row.boxes) for row in ROWS[:4]]
    print("\nJ / F on a class that was not trained on")
    print(table(whole_rows(both, {"pedestrians": people}, rows)).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="default")
    parser.add_argument("--test", action="store_true", help="report the test sequence instead")
    main(**vars(parser.parse_args()))

"""`fill` and `score` on real footage, against an independent scorer."""

import json
import subprocess
import sys

import pytest

from masktween import api

# J and F of shape interpolation as first measured, with boxes and without.
EXPECTED = {
    ("cars", 2): [(90.5, 90.3), (86.9, 81.8)],
    ("cars", 6): [(87.6, 84.4), (72.8, 52.7)],
    ("davis", 2): [(87.0, 86.4), (87.7, 87.2)],
    ("davis", 6): [(79.5, 72.2), (77.6, 68.8)],
}


def clips(data, footage):
    if footage == "cars":
        root = data / "kitti_mots"
        names = "0002", "0010", "0014"
        return [(root / f"instances_txt/{n}.txt", root / f"training/image_02/{n}") for n in names]
    root = data / "davis"
    names = (root / "ImageSets/2016/val.txt").read_text().split()
    return [(root / f"Annotations/480p/{n}", root / f"JPEGImages/480p/{n}") for n in names]


@pytest.mark.parametrize(("footage", "every"), EXPECTED)
def test_interpolation_keeps_its_figures_and_score_agrees(reference, tmp_path, footage, every):
    def referee(*arguments):
        return subprocess.check_output([sys.executable, reference / "referee.py", *arguments])

    tasks = {}
    for truth, frames in clips(reference / "data", footage):
        tasks[tmp_path / frames.name] = frames
        referee(
            "task", truth, "--frames", frames, f"--every={every}", "--out", tmp_path / frames.name
        )
    for boxed, expected in zip((True, False), EXPECTED[footage, every], strict=True):
        scores = []
        for task, frames in tasks.items():
            boxes = task / "boxes.csv" if boxed else None
            api.fill(
                frames, task / "keyframes.txt", task / "out.txt", boxes=boxes, model="interpolate"
            )
            scores.append(api.score(task / "out.txt", task / "hidden.txt"))
        theirs = json.loads(
            referee("score", *(p for task in tasks for p in (task, task / "out.txt")))
        )
        assert theirs["keyframes_changed"] == theirs["frames_with_overlap"] == theirs["extra"] == 0
        for measure, floor in zip("JF", expected, strict=True):
            ours = sum(getattr(one, measure) * one.masks for one in scores) / theirs["masks"]
            assert ours == pytest.approx(theirs[measure], abs=0.01)
            assert theirs[measure] >= floor - 0.3

"""`fill` and `score` on real footage, against an independent scorer."""

import json
import subprocess
import sys

import pytest

from benchmarks.footage import kitti
from masktween import api
from masktween.datasets.loading import read_clip

# J and F of shape interpolation as first measured, with boxes and without.
EXPECTED = {
    ("cars", 2): [(90.5, 90.3), (86.9, 81.8)],
    ("cars", 6): [(87.6, 84.4), (72.8, 52.7)],
    ("davis", 2): [(87.0, 86.4), (87.7, 87.2)],
    ("davis", 6): [(79.5, 72.2), (77.6, 68.8)],
}
# The same for the shipped model, as in docs/results.md.
SHIPPED = {
    ("cars", 2): [(94.1, 96.4), (92.9, 94.7)],
    ("cars", 6): [(92.7, 94.0), (90.1, 90.1)],
    ("davis", 2): [(94.6, 97.1), (94.3, 96.5)],
    ("davis", 6): [(93.3, 94.1), (92.6, 92.5)],
}


@pytest.fixture
def referee(reference):
    def run(*arguments):
        return subprocess.check_output([sys.executable, reference / "referee.py", *arguments])

    return run


def clips(data, footage):
    if footage == "cars":
        root = data / "kitti_mots"
        names = "0002", "0010", "0014"
        return [(root / f"instances_txt/{n}.txt", root / f"training/image_02/{n}") for n in names]
    root = data / "davis"
    names = (root / "ImageSets/2016/val.txt").read_text().split()
    return [(root / f"Annotations/480p/{n}", root / f"JPEGImages/480p/{n}") for n in names]


def refereed(referee, data, folder, footage, every, model):
    """With boxes and without: the referee's figures, and our own score of each clip."""
    tasks = {folder / frames.name: (truth, frames) for truth, frames in clips(data, footage)}
    for task, (truth, frames) in tasks.items():
        referee("task", truth, "--frames", frames, f"--every={every}", "--out", task)
    for boxed in True, False:
        scores = []
        for task, (_, frames) in tasks.items():
            boxes = task / "boxes.csv" if boxed else None
            api.fill(frames, task / "keyframes.txt", task / "out.txt", boxes=boxes, model=model)
            scores.append(api.score(task / "out.txt", task / "hidden.txt"))
        theirs = json.loads(referee("score", *(p for t in tasks for p in (t, t / "out.txt"))))
        assert theirs["keyframes_changed"] == theirs["frames_with_overlap"] == theirs["extra"] == 0
        yield theirs, scores


@pytest.mark.parametrize(("footage", "every"), EXPECTED)
def test_interpolation_keeps_its_figures_and_score_agrees(
    reference, referee, tmp_path, footage, every
):
    found = refereed(referee, reference / "data", tmp_path, footage, every, "interpolate")
    for (theirs, scores), expected in zip(found, EXPECTED[footage, every], strict=True):
        for measure, floor in zip("JF", expected, strict=True):
            ours = sum(getattr(one, measure) * one.masks for one in scores) / theirs["masks"]
            assert ours == pytest.approx(theirs[measure], abs=0.01)
            assert theirs[measure] >= floor - 0.3


@pytest.mark.integration
@pytest.mark.parametrize(("footage", "every"), SHIPPED)
def test_the_shipped_model_keeps_its_figures(reference, referee, tmp_path, tween, footage, every):
    found = refereed(referee, reference / "data", tmp_path, footage, every, tween)
    for (theirs, _), expected in zip(found, SHIPPED[footage, every], strict=True):
        assert (theirs["J"], theirs["F"]) == pytest.approx(expected, abs=0.15)


@pytest.mark.parametrize("every", [2, 6])
def test_the_benchmark_hides_what_the_referee_hides(reference, referee, tmp_path, every):
    (video,) = kitti(reference / "data", ["0014"])
    truth, frames = clips(reference / "data", "cars")[2]
    referee("task", truth, "--frames", frames, f"--every={every}", "--out", tmp_path)
    assert set(video.task(every).hidden) == set(read_clip(tmp_path / "hidden.txt").masks)

"""Other tools read what we write, and score as we do. They need another OpenCV than ours."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from masktween import convert, fill, score
from masktween.datasets.loading import read_clip
from masktween.formats.davis import PALETTE

HERE = Path(__file__).parent
OUTPUTS = {
    "coco": "coco/annotations/instances_default.json",
    "cvat-images": "cvat/default.xml",
    "mots-datumaro": "mots/default",
    "mots": "kitti/label_02/clip.txt",
    "davis": "davis/clip",
    "youtube-vis": "youtube_vis_val/labels.json",
}


pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    subprocess.check_call(
        [sys.executable, "-m", "venv", folder := tmp_path_factory.mktemp("peers")]
    )
    python = folder / "bin" / "python"
    subprocess.check_call(
        [python, "-m", "pip", "install", "-q", "--no-compile", "-r", HERE / "peers.txt"]
    )
    return python


def test_davis_scores_are_those_of_vos_benchmark(python, tmp_path):
    """Of blots that come and go, touch the frame's edges, and are sometimes invented."""
    rng = np.random.default_rng(0)
    for clip, size in enumerate([(48, 64), (90, 300), (1080, 1920)]):
        for frame in range(7):
            field = rng.normal(size=(4, 5))
            for side in "true", "ours":
                field += rng.normal(0, 0.15, field.shape)
                ids = np.digitize(cv2.resize(field, size[::-1]), (0, 0.8, 1.5)).astype(np.uint8)
                (image := Image.fromarray(ids * (rng.random() < 0.85))).putpalette(PALETTE)
                (folder := tmp_path / side / str(clip)).mkdir(parents=True, exist_ok=True)
                image.save(folder / f"{frame:05}.png")
    ours = score(tmp_path / "ours", tmp_path / "true", davis=True)
    code = "from vos_benchmark.benchmark import benchmark\n"
    code += "print(*sum(benchmark(['true'], ['ours'], verbose=False)[1:3], []))"
    theirs = subprocess.check_output([python, "-c", code], cwd=tmp_path).split()
    assert ours[:2] == pytest.approx(list(map(float, theirs)), abs=1e-9)


def test_other_tools_read_every_pixel(python, sample, tmp_path):
    frames, filled = sample / "video" / "training" / "image_02" / "test-00", tmp_path / "clip.txt"
    fill(frames, sample / "demo" / "keyframes.txt", filled, model="interpolate")
    for format, name in OUTPUTS.items():
        convert(filled, tmp_path / name, format=format, frames=frames)
    for images in "coco/images/default", "cvat/images":
        shutil.copytree(frames, tmp_path / images)

    count = str(len(list(frames.iterdir())))
    found = json.loads(subprocess.check_output([python, HERE / "peers.py", tmp_path, count]))
    expected = sorted([mask.frame, mask.rle.counts] for mask in read_clip(filled).masks)
    assert len(found) == 7
    assert [name for name, masks in found.items() if masks != expected] == []

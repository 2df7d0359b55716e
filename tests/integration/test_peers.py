"""pycocotools, Datumaro and TrackEval read what we write. They need another OpenCV than ours."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from masktween import convert, fill
from masktween.datasets.loading import read_clip

HERE = Path(__file__).parent
OUTPUTS = {
    "coco": "coco/annotations/instances_default.json",
    "cvat-images": "cvat/default.xml",
    "mots-datumaro": "mots/default",
    "mots": "kitti/label_02/clip.txt",
    "davis": "davis/clip",
    "youtube-vis": "youtube_vis_val/labels.json",
}


@pytest.mark.integration
def test_other_tools_read_every_pixel(sample, tmp_path):
    subprocess.check_call([sys.executable, "-m", "venv", tmp_path / "peers"])
    python = tmp_path / "peers" / "bin" / "python"
    subprocess.check_call(
        [python, "-m", "pip", "install", "-q", "--no-compile", "-r", HERE / "peers.txt"]
    )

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

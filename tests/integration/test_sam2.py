import pytest

from masktween import api
from masktween.datasets.loading import read_clip
from masktween.filling import fill_clip
from masktween.formats.frames import Frames
from masktween.labels import Clip
from masktween.metrics.masks import score_mask

pytestmark = pytest.mark.integration


def test_sam2_follows_a_fish_with_and_without_its_box(sample):
    frames = Frames.open(sample / "video" / "training" / "image_02" / "test-00")
    track = read_clip(sample / "video" / "instances_txt" / "test-00.txt").tracks()["1004"]
    before, true, after = track[:3]
    sam2, keyframes = api.load_model("sam2"), Clip((before, after))
    for boxes in {true.key: true.rle.box()}, None:
        ours, plain = (
            score_mask(fill_clip(filler, frames, keyframes, boxes).filled[0].rle, true.rle).J
            for filler in (sam2, api.load_model("interpolate"))
        )
        assert ours > max(plain, 85)

import numpy as np
import pytest

import masktween
from tests.making import decode, filmed, mask, rectangle

TRUTH = [mask(frame, x=10 + 2 * frame) for frame in range(3)]
FRAMES = np.stack([filmed(TRUTH)[frame] for frame in range(3)])
IDS = {one.frame: 70_000 * decode(one.rle) for one in TRUTH}


@pytest.mark.parametrize("frames", [FRAMES, list(FRAMES[..., 0])], ids=["colour", "grey"])
def test_arrays_in_give_id_maps_out(tween, frames):
    first, middle, _ = masktween.fill_arrays(frames, {0: IDS[0], 2: IDS[2]}, model=tween)
    assert np.array_equal(first.ids, IDS[0])
    assert (first.confidence, list(middle.confidence)) == ({}, [70_000])
    assert masktween.score_arrays({1: middle.ids}, {1: IDS[1]}).J > 85


def test_boxes_are_by_frame_and_id_and_a_boolean_mask_is_object_1():
    options = {"boxes": {(2, 1): (5, 6, 7, 8)}, "model": "interpolate"}
    _, middle, last = masktween.fill_arrays(FRAMES, {0: IDS[0] > 0}, **options)
    assert not middle.ids.any()
    assert np.array_equal(last.ids, rectangle(5, 6, 7, 8))


@pytest.mark.parametrize(
    ("frames", "ids", "cause"),
    [
        (FRAMES / 255, IDS[0], "frames are uint8"),
        (FRAMES, IDS[0] / 2, "whole numbers"),
        (FRAMES, IDS[0].T, "rotated"),
        ([], IDS[0], "no frames"),
    ],
)
def test_an_array_of_the_wrong_kind_is_explained(frames, ids, cause):
    with pytest.raises(masktween.InputError, match=cause):
        masktween.fill_arrays(frames, {0: ids}, model="interpolate")


def test_a_filled_mask_never_covers_a_drawn_one():
    frames, big = np.zeros((3, 40, 60, 3), np.uint8), np.zeros((40, 60), int)
    big[5:35, 5:55] = 9
    small = np.zeros_like(big)
    small[15:20, 20:30] = 2
    keyframes = {0: np.where(small, 2, big), 1: small, 2: big}
    _, middle, _ = masktween.fill_arrays(frames, keyframes, model="interpolate")
    assert np.array_equal(middle.ids == 2, small == 2)
    assert (middle.ids == 9).any()

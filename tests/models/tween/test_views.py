import cv2
import numpy as np
import pytest

from masktween.labels import Box, Patch
from masktween.models.tween.band import MARGIN, TILE, tiled
from masktween.models.tween.locating import expected_box
from masktween.models.tween.motion import Scene
from masktween.models.tween.views import Shot, View
from tests.making import texture


def shot(frame, x, y, w, h, image=None):
    return Shot(frame, image, Patch(x, y, np.ones((h, w), bool)))


@pytest.mark.parametrize("size", [(20, 31), (51, 51), (300, 90), (900, 700)])
def test_a_box_fills_the_middle_of_its_crop_exactly(size):
    solid = shot(0, 17, 5, *size)
    view = View.around(solid.patch.box, 80, 1.25)
    for cover in solid.mask(view) / 255, view.inside(solid.patch.box):
        assert cover.sum() == pytest.approx(64 * 64, rel=0.005)
        assert np.allclose(cover, cover[::-1, ::-1], atol=0.04)


def test_a_field_is_carried_to_the_same_place_in_the_frame():
    coarse, fine = View.of(Box(10, 20, 60, 30), 12, 10), View.of(Box(25, 26, 20, 12), 20, 12)
    columns = np.tile(10 + 5 * (np.arange(12, dtype=np.float32) + 0.5), (10, 1))
    carried = coarse.carried(columns, fine, cv2.INTER_LINEAR)
    assert np.allclose(carried, 25.5 + np.arange(20), atol=0.1)


def test_a_tile_is_the_middle_of_its_surroundings_and_can_be_written():
    planes = np.arange((2 * TILE + 2 * MARGIN) ** 2).reshape(2 * TILE + 2 * MARGIN, -1)
    wide = tiled(planes[..., None], MARGIN)[..., MARGIN:-MARGIN, MARGIN:-MARGIN, 0]
    assert np.array_equal(wide, tiled(planes, 0))
    tiled(planes, 0)[[1], [0]] = -1
    assert np.argwhere(planes < 0).min(axis=0).tolist() == [MARGIN + TILE, MARGIN]


def test_an_approaching_object_grows_ever_faster():
    far, near = shot(0, 10, 10, 10, 10), shot(6, 30, 30, 30, 30)  # at depths 3 and 1
    assert expected_box(3, [far, near]) == pytest.approx((15, 15, 15, 15))


def test_an_object_that_is_cut_to_a_sliver_is_not_taken_to_recede():
    whole, sliver = shot(0, 10, 10, 30, 20), shot(2, 10, 10, 30, 2)
    assert expected_box(1, [whole, sliver]) == pytest.approx((10, 10, 30, 11))


def test_the_background_s_motion_is_found_around_an_object():
    before = texture(200, 300, 128, seed=0)
    after = np.roll(before, (3, -7), axis=(0, 1))
    after[70:130, 120:180] = before[70:130, 120:180]
    motion = Scene(before, Box(120, 70, 60, 60)).motion(after, shot(1, 120, 70, 60, 60))
    assert motion @ [150, 100, 1] == pytest.approx([143, 103, 1], abs=0.5)

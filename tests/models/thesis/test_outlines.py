import cv2
import numpy as np
import pytest

from masktween.labels import Window
from masktween.models.thesis.outlines import draw, smooth, trace


def split_disc(size):
    field = cv2.circle(np.zeros((size, size), np.float32), (size // 2,) * 2, size * 2 // 5, 1, -1)
    field[:, size * 9 // 20 : size * 11 // 20] = 0
    return field


@pytest.mark.parametrize("size", [40, 96, 600])
def test_tracing_and_drawing_give_back_both_parts_of_a_split_object(size):
    field = split_disc(size)
    polygons = trace(field, map_size=32)
    drawn = draw(polygons, Window(5, 7, 5 + size, 7 + size), map_size=32)
    assert len(polygons) == 2
    assert (drawn.pixels & (field > 0)).sum() / (drawn.pixels | (field > 0)).sum() > 0.975


def test_no_outline_has_more_points_than_there_are_queries():
    speckle = np.random.default_rng(0).random((96, 96), np.float32) - 0.2
    assert 20 < sum(map(len, trace(speckle, 64, most=40))) <= 40


def test_a_map_with_no_object_still_gives_a_point_at_its_peak():
    field = np.zeros((32, 32), np.float32)
    field[20, 5] = 0.1
    np.testing.assert_allclose(trace(field, 32)[0], [[5.5, 20.5]], atol=0.1)


def test_smoothing_touches_only_an_axis_longer_than_the_map():
    zigzag = np.tile([[0, 0], [1, 1]], (20, 1)).astype(np.float32)
    smoothed = smooth(zigzag, Window(0, 0, 128, 64), map_size=64, strength=0.8)
    np.testing.assert_allclose(smoothed[:, 0], 0.5, atol=0.01)
    assert np.array_equal(smoothed[:, 1], zigzag[:, 1])

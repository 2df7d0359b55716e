import numpy as np
import pytest

from masktween.metrics.masks import contour_accuracy, score_mask
from tests.making import encode, rectangle

TRUE = encode(rectangle(10, 10, 20, 20))  # its crop is 22 x 22, so F forgives one pixel


def test_the_true_mask_scores_100():
    assert score_mask(TRUE, TRUE) == (100, 100, 400, 0, 0, 84)


@pytest.mark.parametrize("predicted", [None, encode(rectangle(0, 0, 0, 0))])
def test_a_missing_mask_scores_0(predicted):
    assert score_mask(predicted, TRUE) == (0, 0, 0, 0, 400, 84)


def test_f_forgives_one_pixel_but_not_three():
    near, far = (score_mask(encode(rectangle(10 + by, 10, 20, 20)), TRUE) for by in (1, 3))
    assert near[:2] == (pytest.approx(100 * 19 / 21), 100)
    assert far.F < 55


def test_j_counts_pixels_beyond_the_crop_and_the_confusion_matrix_does_not():
    found = score_mask(encode(rectangle(10, 10, 40, 20)), TRUE)
    assert (found.J, found.false_positive, found.true_negative) == (50, 20, 64)


@pytest.mark.parametrize("radius", [3, 12, 13, 25])
def test_an_outline_counts_exactly_as_far_as_the_tolerance(radius):
    ours, near, far = np.zeros((3, 20, 90), bool)
    ours[:, :10], near[:, : 10 + radius], far[:, : 11 + radius] = True, True, True
    assert (contour_accuracy(ours, near, radius), contour_accuracy(ours, far, radius)) == (1, 0)


def test_masks_without_an_outline_agree_only_with_each_other():
    whole, half = np.ones((2, 8, 8), bool)
    half[:4] = False
    assert (contour_accuracy(whole, whole, 1), contour_accuracy(whole, half, 1)) == (1, 0)

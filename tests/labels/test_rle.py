import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pycocotools import mask as coco

from masktween.labels import Box, Patch, Rle, Window
from masktween.labels.rle import patches
from tests.making import decode, encode, rectangle

masks = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=40))


@given(masks)
def test_encoding_is_pycocotools_to_the_letter(pixels):
    assert Rle.from_patch(Patch(0, 0, pixels), *pixels.shape) == encode(pixels)


@given(masks)
def test_a_patch_holds_every_pixel_in_the_tight_box(pixels):
    rle = encode(pixels)
    patch = rle.patch()
    assert np.array_equal(patch.cut(Window(0, 0, *pixels.shape[::-1])), pixels)
    assert patch.box == rle.box()
    assert rle.area() == pixels.sum()


@given(masks, st.integers(-50, 50), st.integers(-50, 50))
def test_what_lies_beyond_the_frame_is_cut_off(pixels, left, top):
    canvas = np.zeros((200, 200), bool)
    canvas[50 + top :, 50 + left :][: pixels.shape[0], : pixels.shape[1]] = pixels
    assert Rle.from_patch(Patch(left, top, pixels), 20, 30) == encode(canvas[50:70, 50:80])


def test_long_runs_survive():
    rle = Rle.from_patch(Patch(7000, 4000, np.ones((3, 2), bool)), 4320, 7680)
    assert rle.patch().box == Box(7000, 4000, 2, 3)


@given(st.data())
def test_damaged_text_is_refused_or_read_as_pycocotools_reads_it(data):
    counts = encode(rectangle(5, 5, 9, 20)).counts
    place = data.draw(st.integers(0, len(counts)))
    damaged = counts[:place] + data.draw(st.text("01O_oPa/é", max_size=3)) + counts[place + 1 :]
    rle = Rle(48, 64, damaged)
    try:
        patch = rle.patch()
    except ValueError:
        return
    assert np.array_equal(patch.cut(Window(0, 0, 64, 48)), decode(rle))


@pytest.mark.parametrize(
    ("rle", "cause"),
    [
        (Rle(4, 4, ""), "cut short"),
        (Rle(4, 4, "4o"), "cut short"),
        (Rle(4, 4, "44"), "does not add up"),
        (Rle(4, 4, "Oa0"), "does not add up"),  # -1 and 17
        (Rle(4, 4, "oooooooooooooo0"), "longer than any frame"),
        (Rle(0, 4, "0"), "size"),
        (Rle(10**6, 10**6, "0"), "size"),
    ],
)
def test_no_broken_rle_reaches_pycocotools(rle, cause):
    with pytest.raises(ValueError, match=cause):
        rle.box()


@given(st.lists(st.lists(st.integers(0, 7), min_size=1, max_size=9), min_size=1, max_size=4))
def test_many_are_unpacked_at_once_even_with_runs_of_no_length(lengths):
    lengths = [[*own, 64 - sum(own)] for own in lengths]
    codes = [coco.frPyObjects({"size": [8, 8], "counts": own}, 8, 8) for own in lengths]
    rles = [Rle(8, 8, code["counts"].decode()) for code in codes]
    for code, patch in zip(codes, patches(rles), strict=True):
        expected = coco.decode(code).astype(bool)
        assert np.array_equal(patch.cut(Window(0, 0, 8, 8)), expected)
        assert patch.pixels.size == np.prod(
            [np.ptp(one) + 1 if one.size else 0 for one in expected.nonzero()]
        )

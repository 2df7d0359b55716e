"""What the shipped model does with shapes that it has never seen."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from masktween.errors import InputError
from masktween.filling import fill_clip
from masktween.formats import frames as frames_module
from masktween.labels import Box, Clip, Mask
from masktween.metrics.masks import score_mask
from tests.making import HEIGHT, WIDTH, decode, encode, filmed, mask


def toy(frame, scale=1, shown=True, pace=3):
    """A ring with a thin stalk that swings, and a ball that floats beside it."""
    pixels = np.zeros((160 * scale, 320 * scale), np.uint8)
    x, y = (60 + pace * frame) * scale, 90 * scale
    cv2.circle(pixels, (x, y), 24 * scale, 1, 14 * scale)
    cv2.line(pixels, (x, y - 28 * scale), (x + (frame % 40 - 5) * scale, 15 * scale), 1, 2 * scale)
    cv2.circle(pixels, (x + 50 * scale, y), 8 * scale, 1, -1)
    return Mask(frame, "1001", "car", encode(pixels * shown))


def filled(tween, truth, drawn, boxed=False, extend=0):
    boxes = {one.key: one.rle.box() for one in truth} if boxed else None
    keyframes = Clip(tuple(truth[frame] for frame in drawn))
    return {m.frame: m for m in fill_clip(tween, filmed(truth), keyframes, boxes, extend).filled}


@pytest.mark.parametrize("boxed", [True, False])
def test_a_hole_a_thin_part_and_a_split_survive(tween, boxed):
    truth = [toy(frame) for frame in range(7)]
    for frame, one in filled(tween, truth, (0, 6), boxed).items():
        pixels, true = decode(one.rle), decode(truth[frame].rle)
        assert score_mask(one.rle, truth[frame].rle).J > 93
        assert not pixels[90, 60 + 3 * frame]
        assert pixels[90, 110 + 3 * frame]
        assert pixels[:50][true[:50]].mean() > 0.8


def test_the_transformer_keeps_a_large_object_s_edge_sharp(tween):
    truth, strays = [toy(frame, scale=8) for frame in range(3)], []
    true = decode(truth[1].rle).view(np.uint8)
    edge = cv2.morphologyEx(true, cv2.MORPH_GRADIENT, np.ones((2, 2))).sum()
    for filler in tween, tween.variants()["backbone"]:
        strays.append((decode(filled(filler, truth, (0, 2), True)[1].rle) != true).sum() / edge)
    assert strays[0] < 0.6  # pixels, on average
    assert strays[0] < strays[1] * 0.7


def test_a_long_gap_is_followed_along_a_path_that_is_not_straight(tween):
    truth = [replace(toy(min(frame, 40 - frame), pace=6), frame=frame) for frame in range(41)]
    found = filled(tween, truth, (0, 40))
    assert min(score_mask(found[frame].rle, truth[frame].rle).J for frame in range(1, 40)) > 85


def test_no_mask_is_made_while_the_object_is_hidden(tween):
    truth = [toy(frame, shown=frame not in (3, 4)) for frame in range(8)]
    assert sorted(filled(tween, truth, (0, 7))) == [1, 2, 5, 6]


def test_extend_follows_an_object_until_it_is_gone(tween):
    truth = [toy(frame, shown=frame != 8, pace=8) for frame in range(11)]
    found = filled(tween, truth, (4,), extend=20)
    assert sorted(found) == [0, 1, 2, 3, 5, 6, 7]
    assert min(score_mask(one.rle, truth[frame].rle).J for frame, one in found.items()) > 88


def test_a_mask_that_the_picture_does_not_bear_out_is_less_sure(tween):
    truth = [toy(frame) for frame in range(3)]
    boxes, keyframes = {truth[1].key: truth[1].rle.box()}, Clip((truth[0], truth[2]))
    sure, unsure = (
        fill_clip(tween, filmed([truth[0], middle, truth[2]]), keyframes, boxes).filled[0]
        for middle in (truth[1], toy(1, shown=False))
    )
    assert sure.confidence > 0.9 > 0.8 > unsure.confidence


def test_each_frame_is_decoded_once_and_threads_change_nothing(tween, monkeypatch):
    truth = [mask(f, x=5 + f, y=y, track=str(y)) for f in range(25) for y in (4, 18, 32)]
    keyframes = Clip(tuple(m for m in truth if m.frame % {"4": 2, "18": 2, "32": 6}[m.track] == 0))
    read, decoded = frames_module.read_image, []
    monkeypatch.setattr(frames_module, "read_image", lambda s: decoded.append(s) or read(s))
    together = fill_clip(tween, filmed(truth), keyframes, None)
    assert len(decoded) == 25
    monkeypatch.setattr("masktween.threads.WORKERS", 1)
    assert fill_clip(tween, filmed(truth), keyframes, None) == together


def test_a_frame_past_the_limit_is_refused(tween):
    truth = [Mask(frame, "1", "car", encode(np.eye(8, 20_001))) for frame in range(3)]
    with pytest.raises(InputError, match=r"frame 1: .* limit of 20,000"):
        filled(tween, truth, (0, 2))


places = st.tuples(
    st.integers(0, WIDTH - 1),
    st.integers(0, HEIGHT - 1),
    st.integers(1, WIDTH),
    st.integers(1, HEIGHT),
)


@settings(max_examples=40)
@given(places, places, st.none() | places, st.booleans())
def test_any_keyframes_and_box_give_a_sound_mask_or_none(tween, first, last, box, is_pictured):
    keyframes = mask(0, *first), mask(2, *last)
    frames = filmed([keyframes[0], mask(1, *first), *keyframes[1:] * is_pictured])
    done = fill_clip(tween, frames, Clip(keyframes), box and {(1, "1001"): Box(*box)})
    assert len(done.filled) == 1 or not box
    assert all(one.rle.area() and 0 <= one.confidence <= 1 for one in done.filled)

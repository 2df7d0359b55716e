import numpy as np
import pytest

from masktween.errors import InputError
from masktween.filling import fill_clip
from masktween.filling.overlaps import settle
from masktween.formats.frames import Frames
from masktween.labels import Box, Clip, Mask
from masktween.models.filler import Guess
from masktween.models.folder import load_filler
from masktween.models.interpolate import Interpolator
from tests.making import decode, encode, filmed, mask, rectangle, write_frames


@pytest.fixture
def frames(tmp_path):
    return Frames.open(write_frames(tmp_path, [0, 1, 2, 3, 4, 6, 7, 8]))


@pytest.fixture(params=["interpolate", "thesis", "tween"])
def filler(request):
    if request.param == "interpolate":
        return Interpolator()
    if request.param == "tween":
        return request.getfixturevalue("tween")
    return load_filler(request.getfixturevalue("speck"))


def test_without_boxes_a_track_is_filled_between_its_keyframes(filler):
    truth = [mask(frame, x=8 + 2 * frame) for frame in (0, 1, 2, 3, 4, 6, 7, 8)]
    frames, keyframes = filmed(truth), Clip((truth[1], truth[6]))
    done = fill_clip(filler, frames, keyframes, None)
    assert [one.frame for one in done.filled] == [2, 3, 4, 6]
    assert {(one.track, one.category, one.origin) for one in done.filled} == {
        ("1001", "car", filler.name)
    }
    assert all(0 <= one.confidence <= 1 for one in done.filled)
    assert done.clip.masks[:2] == keyframes.masks


@pytest.mark.parametrize(
    "box",
    [
        Box(10, 10, 12, 8),
        Box(30, 30, 1, 1),
        Box(-5, 40, 20, 20),
        Box(0, 0, 64, 48),
        Box(-1e9, 0, 2e9, 9),
    ],
)
def test_with_boxes_exactly_those_are_filled_even_from_one_keyframe(filler, frames, box):
    boxes = {(frame, "1001"): box for frame in (0, 3, 8)}
    done = fill_clip(filler, frames, Clip((mask(3),)), boxes)
    assert [one.frame for one in done.filled] == [0, 8]
    assert all(one.rle.area() for one in done.filled)


def test_a_keyframe_whose_frame_is_missing_still_bounds_its_track(filler):
    frames = filmed([mask(frame) for frame in (4, 6, 7, 8)])
    done = fill_clip(filler, frames, Clip((mask(5), mask(8), mask(20))), None)
    assert [one.frame for one in done.filled] == [6, 7]


def test_interpolation_moves_and_stretches_the_shape(frames):
    done = fill_clip(Interpolator(), frames, Clip((mask(0), mask(2, x=20, w=16))), None)
    assert np.array_equal(decode(done.filled[0].rle), rectangle(15, 10, 14, 8))


def test_the_nearer_keyframe_counts_for_more(frames):
    last = Mask(4, "1001", "car", encode(rectangle(10, 10, 30, 30) & ~rectangle(15, 10, 20, 20)))
    done = fill_clip(Interpolator(), frames, Clip((mask(0, w=30, h=30), last)), None)
    first, second, third = (one.rle.area() for one in done.filled)
    assert 900 > first > second > third > 500


def test_what_cannot_be_filled_is_counted(frames):
    box = Box(10, 10, 12, 8)
    boxes = {(1, "1001"): box, (5, "1001"): box, (1, "9"): box, (2, "1001"): Box(70, 0, 5, 5)}
    done = fill_clip(Interpolator(), frames, Clip((mask(0), mask(50))), boxes)
    assert len(done.clip.masks) == 3
    assert done.passed_over == {
        "keyframes gave only their shape, as their frame is missing": 1,
        "boxes left, as their frame is missing": 1,
        "boxes left, as their track has no keyframe": 1,
        "boxes left, as they lie outside the frame": 1,
        "frames left, as they have no box (--unboxed fills them)": 6,
    }


def test_no_mask_is_made_where_the_model_sees_no_object(frames):
    class Blind:
        name = "blind"

        def fill(self, gaps, frames):
            return (Guess(gap, frame, None, 1.0) for gap in gaps for frame in gap.boxes)

    done = fill_clip(Blind(), frames, Clip((mask(0), mask(3))), None)
    assert (done.filled, sum(done.passed_over.values())) == ((), 2)


@pytest.mark.parametrize(
    ("drawn", "empty", "extend", "expected"),
    [
        ([3], [], 0, []),
        ([3], [], 2, [1, 2, 4]),
        ([2, 4], [], 1, [1, 3]),
        ([3], [1, 7], 100, [2, 4, 6]),
        ([0, 8], [4], 1, [1, 7]),
    ],
)
def test_extend_stops_at_its_reach_and_at_an_empty_keyframe(frames, drawn, empty, extend, expected):
    masks = (*map(mask, drawn), *(mask(frame, w=0) for frame in empty))
    done = fill_clip(Interpolator(), frames, Clip(masks), None, extend)
    assert [one.frame for one in done.filled] == expected


@pytest.mark.parametrize(("boxes", "extend"), [(None, -1), ({(1, "1001"): Box(1, 1, 5, 5)}, 2)])
def test_an_extension_that_makes_no_sense_is_refused(frames, boxes, extend):
    with pytest.raises(InputError, match="extend"):
        fill_clip(Interpolator(), frames, Clip((mask(0),)), boxes, extend)


def test_labels_of_other_frames_show_both_ranges(frames):
    with pytest.raises(InputError, match="from 100 to 102, the frames from 0 to 8"):
        fill_clip(Interpolator(), frames, Clip((mask(100), mask(102))), None)


def test_frames_on_their_side_name_rotation(tmp_path):
    frames = Frames.open(write_frames(tmp_path, range(3), size=(48, 64)))
    with pytest.raises(InputError, match="rotated"):
        fill_clip(Interpolator(), frames, Clip((mask(0), mask(2))), None)


def test_filled_masks_keep_off_ignore_regions(frames):
    clip = Clip((mask(0), mask(2)), ignored=(mask(1, x=16, track="10000", category="ignore"),))
    (filled,) = fill_clip(Interpolator(), frames, clip, None).filled
    assert np.array_equal(decode(filled.rle), rectangle(10, 10, 6, 8))


def test_a_drawn_mask_keeps_its_pixels_and_the_surer_takes_the_rest():
    unsure = mask(1, x=20, track="2", confidence=0.4)
    sure = mask(1, x=14, track="3", confidence=0.9)
    covered = mask(1, x=10, w=4, track="4", confidence=1.0)
    settled = {one.track: one.rle.box() for one in settle([mask(1)], [unsure, sure, covered])}
    assert settled == {"3": Box(22, 10, 4, 8), "2": Box(26, 10, 6, 8)}


@pytest.mark.parametrize(("x", "area"), [(12, 96), (21, 88)], ids=["nested", "side by side"])
def test_tracks_keep_overlapping_only_if_they_were_drawn_so_on_purpose(frames, x, area):
    drawn = tuple(one for f in (0, 2) for one in (mask(f), mask(f, x=x, track="1002")))
    filled = fill_clip(Interpolator(), frames, Clip(drawn), None).filled
    assert [one.rle.area() for one in filled] == [96, area]

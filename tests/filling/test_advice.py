"""What to draw next, and how good the result will be."""

import json

import pytest

from masktween import InputError, estimate, fill, score
from masktween.datasets.loading import read_clip
from masktween.datasets.saving import write_clip
from masktween.filling.suggesting import suggest
from masktween.labels import Clip
from masktween.labels.hiding import hide
from tests.making import mask


def track(*confidences, name="1"):
    origins = ({} if one is None else {"origin": "m", "confidence": one} for one in confidences)
    return tuple(mask(frame, track=name, **origin) for frame, origin in enumerate(origins))


def test_the_middle_of_the_worst_gap_comes_first_and_its_neighbours_not_second():
    clip = Clip(track(None, 0.6, 0.5, 0.6, None, 0.7, 0.6, 0.7, None, 0.99, None))
    assert [one.frame for one in suggest(clip, 2)] == [2, 6]
    assert sorted(one.frame for one in suggest(clip, 99)) == [1, 2, 3, 5, 6, 7, 9]


def test_a_frame_counts_all_its_tracks_and_names_the_least_sure_first():
    clip = Clip(track(None, 0.8, None, 0.7, None) + track(None, 0.7, None, 1, None, name="2"))
    first, _ = suggest(clip, 2)
    assert (first.frame, first.tracks, first.gain) == (1, ("2", "1"), pytest.approx(0.5))


@pytest.fixture
def fish(sample, tmp_path):
    truth = sample / "video" / "instances_txt" / "test-00.txt"
    write_clip(tmp_path / "keys.txt", hide(read_clip(truth), 3).keyframes)
    return sample / "video" / "training" / "image_02" / "test-00", tmp_path / "keys.txt", truth


def test_the_estimate_is_near_the_truth_that_it_never_saw(fish, tmp_path, tween):
    frames, keys, truth = fish
    fill(frames, keys, tmp_path / "out.txt", model=tween)
    found = estimate(frames, tmp_path / "out.txt", model=tween)
    assert found.J.expected == pytest.approx(score(tmp_path / "out.txt", truth, skip=keys).J, abs=2)
    assert found.J.lower < found.J.expected < found.J.upper
    assert found.spacing == 3


def test_a_higher_target_needs_closer_keyframes(fish, command):
    given = "estimate", fish[0], "--masks", fish[1], "--model", "interpolate", "--target"
    widest = [json.loads(command(*given, target, "--json")[1])["widest"] for target in (2, 65, 99)]
    assert widest[0] == 12 > widest[1] > widest[2] == 1
    assert "A J of 99 needs every frame drawn" in command(*given, 99)[1]


def test_two_keyframes_give_no_estimate(demo):
    with pytest.raises(InputError, match="between two others"):
        estimate(demo / "frames", demo / "keys.txt", model="interpolate")

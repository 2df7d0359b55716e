from dataclasses import replace
from itertools import groupby

import pytest

from masktween import api
from masktween.api import proposing
from masktween.datasets.loading import read_clip
from masktween.formats.catalog import FORMATS
from masktween.formats.frames import Frames
from masktween.models.proposer import unbroken
from masktween.proposing import propose_clip
from tests.making import line, mask, output_for, write_frames


class Knowing:
    """Finds these masks. A change of their `track` is a change of slot."""

    name = "knowing/1"

    def __init__(self, masks, length=4):
        self.masks, self.length = masks, length

    def propose(self, windows, frames):
        for window in windows:
            assert len(window) <= self.length
            shown = (one for one in self.masks if one.frame in window)
            yield [
                [replace(one, track="", origin=self.name, confidence=0.9) for one in own]
                for _, own in groupby(shown, lambda one: one.track)
            ][:: (-1) ** window[0]]


def passing(frames):
    return [
        *(mask(n, x=2 + n, y=5, track="a") for n in frames),
        *(mask(n, x=45 - n, y=15, track="b") for n in frames),
    ]


def paths(masks, length, count=40):
    clip = propose_clip(Knowing(masks, length), Frames(dict.fromkeys(range(count), b"")))
    return sorted([(m.frame, m.rle.box().y) for m in own] for own in clip.tracks().values())


@pytest.mark.parametrize("length", [1, 2, 5, 36, 64])
def test_tracks_hold_through_a_video_of_any_length(length):
    assert paths(passing(range(40)), length) == [[(n, y) for n in range(40)] for y in (5, 15)]


@pytest.mark.parametrize("length", [1, 4, 6])
@pytest.mark.parametrize("at", range(7, 10))
def test_a_track_outlives_a_change_of_slot_and_a_short_loss_but_not_a_long_one(length, at):
    for lost, tracks in (0, 1), (2, 1), (9, 2):
        masks = [mask(n, track=f"{n < at}") for n in range(30) if not at <= n < at + lost]
        assert len(paths(masks, length)) == tracks


@pytest.mark.parametrize("length", [1, 6])
def test_slots_that_answer_for_one_object_make_one_whole_track(length):
    masks = [mask(n, x=x, track=f"{x}") for x in (10, 12) for n in range(x - 10, 20)]
    clip = propose_clip(Knowing(masks, length), Frames(dict.fromkeys(range(20), b"")))
    (track,) = clip.tracks().values()
    assert [one.rle.area() for one in track] == [96] * 20


def test_a_slot_that_leaps_has_moved_to_another_object():
    masks = [mask(0), mask(1, x=20), mask(2, w=0), mask(3, x=40), mask(4, x=41)]
    assert list(unbroken(masks)) == [masks[:2], masks[3:]]


def test_objects_of_other_classes_are_not_linked():
    assert len(paths([mask(n, track=f"{n < 5}", category=f"{n < 5}") for n in range(9)], 4)) == 2


@pytest.fixture
def propose(tmp_path, monkeypatch, command):
    frames, flicker = write_frames(tmp_path / "frames", range(9)), mask(4, y=30, track="c")
    monkeypatch.setattr(
        proposing, "load_proposer", lambda _: Knowing([*passing(range(9)), flicker])
    )
    return lambda out, *more: command("propose", frames, "--model", tmp_path, "--out", out, *more)


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_holds_the_proposals_as_made_by_a_model(propose, tmp_path, format):
    out = output_for(tmp_path, format)
    assert propose(out, "--format", format)[1].startswith("Proposed 2 tracks of 18 masks")
    masks = read_clip(out).masks
    assert [(one.origin, one.category) for one in masks] == [("knowing/1", "car")] * 18


def test_its_boxes_can_be_given_to_fill(propose, tmp_path):
    propose(proposed := tmp_path / "proposed.json")
    true = [mask(n, x=45 - n, y=15) for n in range(9)]
    (keys := tmp_path / "keys.txt").write_text(line(true[0]) + line(true[8]))
    done = api.fill(
        tmp_path / "frames", keys, tmp_path / "out.txt", boxes=proposed, model="interpolate"
    )
    assert [(m.key, m.rle) for m in done.filled] == [(m.key, m.rle) for m in true[1:8]]


def test_a_model_that_fills_is_refused_by_name(demo, speck, command):
    status, _, error = command(
        "propose", demo / "frames", "--model", speck, "--out", demo / "o.txt"
    )
    assert (status, "cannot propose" in error) == (2, True)

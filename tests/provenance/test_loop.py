"""Fill, correct, and fill again."""

import shutil
from dataclasses import replace

import pytest

from masktween import InputError, fill
from masktween.datasets.loading import load, read_clip
from masktween.datasets.saving import write_clip
from masktween.formats.catalog import FORMATS
from masktween.formats.document import Document
from masktween.labels import Clip, Patch
from masktween.models.filler import Guess
from masktween.provenance.ledger import ledger_path
from tests.making import line, mask, output_for, write_frames

KEYS = [
    mask(frame, y=y, track=track) for frame in (0, 4, 8) for y, track in ((4, "1001"), (30, "1002"))
]
WITH_ATTRIBUTES = ["coco", "youtube-vis", "cvat-images", "cvat-video", "labelme"]


class Marking:
    """Its masks show by their width which round made them."""

    def __init__(self, width):
        self.name, self.width = f"round/{width}", width

    def fill(self, gaps, frames):
        for gap in gaps:
            old = gap.keyframes[0].rle.patch()
            patch = Patch(old.left, old.top, old.pixels[:, : self.width])
            yield from (Guess(gap, frame, patch, 0.75) for frame in gap.boxes)


@pytest.fixture
def rounds(tmp_path):
    frames = write_frames(tmp_path / "frames", range(9))

    def run(path, width, **options):
        out = tmp_path / f"round{width}{path.suffix}"
        done = fill(frames, path, out, model=Marking(width), **options)
        return out, done

    return run


def first_round(tmp_path, rounds, format):
    write_clip(keys := output_for(tmp_path, format, "keys"), Clip(tuple(KEYS)), format)
    return rounds(keys, 9)[0]


def widths(path):
    """A row for each track, from the top: D where it is drawn, a dot where it has no mask."""
    rows = []
    for own in sorted(read_clip(path).tracks().values(), key=lambda own: own[0].rle.box().y):
        cells = {m.frame: "D" if m.is_manual else str(int(m.rle.box().w)) for m in own}
        rows.append("".join(cells.get(frame, ".") for frame in range(9)))
    return rows


def edited(path, out, change, *, keeps_stamps=False):
    """As another tool would save it: the same format, and nothing beside it."""
    document = load(path).documents[0]
    (clip,) = document.clips
    masks = (replace(m, records=(), stamp=m.stamp * keeps_stamps) for m in clip.masks)
    masks = (m if keeps_stamps else replace(m, origin="manual") for m in masks)
    clip = Clip(tuple(filter(None, map(change, masks))), aliases=clip.aliases)
    FORMATS[document.format].write(Document(document.format, (clip.renamed(clip.aliases),)), out)
    return out


def correct(one):
    """Redraw one mask of the upper track, and delete one of the lower."""
    if one.key == (2, "1001"):
        return replace(one, rle=mask(2, y=4, w=11).rle)
    return None if one.key == (6, "1002") else one


@pytest.mark.parametrize("format", FORMATS)
def test_an_output_tells_its_filled_masks_and_filling_it_again_changes_nothing(
    tmp_path, rounds, format
):
    out = first_round(tmp_path, rounds, format)
    assert {(m.origin, m.confidence) for m in read_clip(out).masks} == {
        ("manual", 1),
        ("round/9", 0.75),
    }
    again, done = rounds(out, 8)
    assert (widths(again), done.filled) == (["D999D999D"] * 2, ())
    assert widths(rounds(again, 7, fresh=True)[0]) == ["D777D777D"] * 2


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("known_by", ["previous", "ledger"])
def test_only_the_gaps_next_to_an_edit_change_and_a_deletion_lasts(
    tmp_path, rounds, format, known_by
):
    out = first_round(tmp_path, rounds, format)
    fixed = edited(out, output_for(tmp_path, format, "fixed"), correct)
    if known_by == "ledger":
        shutil.copy(ledger_path(out), ledger_path(fixed))
    second, done = rounds(fixed, 8, previous=out if known_by == "previous" else None)
    assert widths(second) == ["D8D8D999D", "D999D9.9D"]
    assert done.passed_over == {"masks left out, as a person deleted them (--fresh fills them)": 1}
    assert mask(2, y=4, w=11).rle in [one.rle for one in read_clip(second).manual().masks]
    assert widths(rounds(second, 7)[0]) == widths(second)


@pytest.mark.parametrize("format", WITH_ATTRIBUTES)
def test_attributes_alone_are_enough_and_never_hide_a_correction(tmp_path, rounds, format):
    out = first_round(tmp_path, rounds, format)
    fixed = edited(out, output_for(tmp_path, format, "fixed"), correct, keeps_stamps=True)
    assert widths(rounds(fixed, 8)[0]) == ["D8D8D999D", "D999D9.9D"]


@pytest.mark.parametrize("ids", [{"1001": "", "1002": ""}, {"1001": "1002", "1002": "1001"}])
def test_previous_finds_the_tracks_though_a_tool_dropped_or_swapped_their_ids(
    tmp_path, rounds, ids
):
    out = first_round(tmp_path, rounds, "coco")

    def change(one):
        return (own := correct(one)) and replace(own, track=ids[own.track])

    fixed = edited(out, tmp_path / "fixed.json", change)
    assert widths(rounds(fixed, 8, previous=out)[0]) == ["D8D8D999D", "D999D9.9D"]


@pytest.mark.parametrize("how", ["option", "checkbox"])
def test_an_accepted_mask_stays_next_to_an_edit_and_is_no_keyframe(tmp_path, rounds, how):
    out = first_round(tmp_path, rounds, "cvat-images")

    def tick(one):
        return replace(one, is_accepted=how == "checkbox" and one.key == (1, "1001"))

    fixed = edited(out, tmp_path / "fixed.xml", lambda one: correct(tick(one)), keeps_stamps=True)
    second, _ = rounds(fixed, 8, accept=["1:1001"] * (how == "option"))
    assert widths(second)[0] == "D9D8D999D"
    assert widths(rounds(second, 7, fresh=True)[0]) == ["D9D7D777D", "D777D777D"]


def test_a_filled_mask_that_a_person_gave_to_another_track_is_theirs(tmp_path, rounds):
    out = first_round(tmp_path, rounds, "mots")
    out.write_text(out.read_text().replace("\n2 1001 ", "\n2 1003 "))
    assert sorted(widths(rounds(out, 8)[0])) == ["..D......", "D9.9D999D", "D999D999D"]


def test_a_new_stroke_takes_its_pixels_from_a_mask_that_stays(tmp_path, rounds):
    out = first_round(tmp_path, rounds, "coco")

    def over(one):
        return replace(one, rle=mask(2, x=16, y=4, h=40).rle) if one.key == (2, "1001") else one

    second, _ = rounds(edited(out, tmp_path / "fixed.json", over), 8, previous=out)
    assert widths(second)[1] == "D969D999D"


def test_a_moved_box_refills_its_frame_alone(tmp_path, rounds):
    write_clip(keys := tmp_path / "keys.txt", Clip(tuple(KEYS)))
    rows = "frame,id,x,y,w,h\n1,1001,10,4,12,8\n2,1001,{},4,12,8\n"
    (boxes := tmp_path / "boxes.csv").write_text(rows.format(10))
    out, _ = rounds(keys, 9, boxes=boxes)
    boxes.write_text(rows.format(11))
    assert widths(rounds(out, 8, boxes=boxes)[0]) == ["D98.D...D", "D...D...D"]
    assert widths(rounds(out, 7, boxes=boxes, unboxed=True)[0]) == ["D977D777D", "D777D777D"]


def test_an_addition_is_a_good_previous_for_the_task_that_it_was_appended_to(tmp_path, rounds):
    out = first_round(tmp_path, rounds, "cvat-video")
    addition = tmp_path / "new.xml"
    fill(tmp_path / "frames", tmp_path / "keys.xml", addition, model=Marking(9), only_new=True)
    assert widths(addition) == [".999.999."] * 2
    fixed = edited(out, tmp_path / "fixed.xml", correct)
    assert widths(rounds(fixed, 8, previous=addition)[0]) == ["D8D8D999D", "D999D9.9D"]


def test_a_previous_that_knows_no_filled_mask_is_refused(tmp_path, rounds):
    out = first_round(tmp_path, rounds, "mots")
    with pytest.raises(InputError, match="nothing says which of its masks were filled"):
        rounds(out, 8, previous=tmp_path / "keys.txt")


def test_a_ledger_of_other_labels_deletes_nothing(tmp_path, rounds):
    out = first_round(tmp_path, rounds, "mots")
    shutil.copy(out, old := tmp_path / "old.txt")
    shutil.copy(ledger_path(out), ledger_path(old))
    out.write_text(line(mask(0, x=30)) + line(mask(8, x=30)))
    assert widths(rounds(out, 8)[0]) == ["D8888888D"]
    with pytest.raises(InputError, match=r"no mask of round9 is as it was in .*old\.txt"):
        rounds(out, 7, previous=old)

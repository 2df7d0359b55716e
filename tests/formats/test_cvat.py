import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest

from masktween import InputError, convert, fill
from masktween.datasets.loading import load, read_clip
from masktween.labels import Box
from tests.formats.exports import SIZE, cvat, element, image, lone_mask, polygon, track
from tests.making import decode, write_frames

RED = '<attribute name="colour">red</attribute>'


def filled(tmp_path, *elements, frames=range(12), task="", meta=None, out="out.xml", **options):
    path = cvat(tmp_path / "in.xml", *elements, task=task, meta=meta)
    folder = write_frames(tmp_path / "frames", frames)
    return fill(folder, path, tmp_path / out, model="interpolate", **options)


def frames_of(done):
    return [mask.frame for mask in done.filled]


def canonical(path):
    """Each track and each shape, whatever the whitespace."""
    root = ElementTree.parse(path).getroot()
    own = [*root.iterfind("track"), *root.iterfind("image/*")]
    return {ElementTree.canonicalize(ElementTree.tostring(one), strip_text=True) for one in own}


def test_a_masks_runs_go_along_the_rows_of_its_box(tmp_path):
    shape = element("mask", label="car", rle="1, 3, 2", left=5, top=7, width=3, height=2)
    (mask,) = read_clip(cvat(tmp_path / "a.xml", image(0, "0.png", shape))).masks
    assert np.argwhere(decode(mask.rle)).tolist() == [[7, 6], [7, 7], [8, 5]]


def test_all_that_came_in_goes_out_and_each_new_mask_is_a_track_with_its_attributes(tmp_path):
    shapes = [polygon(10 + f, RED, frame=f, keyframe=int(f != 1), outside=0) for f in range(3)]
    line = track(1, element("polyline", frame=0, points="1,1;5,5", keyframe=1))
    assert frames_of(filled(tmp_path, track(0, *shapes), line)) == [1]
    assert canonical(tmp_path / "in.xml") < canonical(tmp_path / "out.xml")
    new = ElementTree.parse(tmp_path / "out.xml").findall("track")[-1]
    assert [(one.get("frame"), one.get("outside")) for one in new] == [("1", "0"), ("2", "1")]
    attributes = {one.get("name"): one.text for one in new[0]}
    assert (new.get("id"), attributes["colour"], attributes["masktween_track"]) == ("2", "red", "0")
    assert [len(own) for own in read_clip(tmp_path / "out.xml").tracks().values()] == [3]


def test_no_mask_is_made_while_a_track_is_outside_even_by_way_of_another_format(tmp_path):
    marks = (0, 0), (3, 1), (6, 0), (8, 0)
    own = track(
        0, *(polygon(10, frame=frame, outside=outside, keyframe=1) for frame, outside in marks)
    )
    assert frames_of(filled(tmp_path, own)) == [1, 2, 7]
    convert(tmp_path / "in.xml", tmp_path / "in.txt")
    again = fill(tmp_path / "frames", tmp_path / "in.txt", tmp_path / "a.txt", model="interpolate")
    assert frames_of(again) == [1, 2, 7]


def test_a_task_with_a_start_and_a_step_is_filled_on_its_own_frames(tmp_path):
    task = (
        "<start_frame>2</start_frame><stop_frame>11</stop_frame><frame_filter>step=3</frame_filter>"
    )
    done = filled(tmp_path, track(0, polygon(10, frame=2), polygon(19, frame=11)), task=task)
    assert [(mask.frame, mask.rle.box().x) for mask in done.filled] == [(5, 13), (8, 16)]


@pytest.mark.parametrize("known_by", [{}, {"group_id": 1}])
def test_masks_are_tracks_of_one_frame_which_their_group_or_their_place_joins(tmp_path, known_by):
    other = {name: value + 1 for name, value in known_by.items()}
    masks = [lone_mask(0, 0, 5, **known_by), lone_mask(1, 0, 40, **other)]
    masks += [lone_mask(2, 2, 42, **other), lone_mask(3, 2, 7, **known_by)]
    done = filled(tmp_path, *masks)
    assert sorted(mask.rle.box().x for mask in done.filled) == [6, 41]
    assert any("had no id" in note for note in done.notes) == (not known_by)


def test_shapes_of_one_group_are_one_object(tmp_path):
    parts = polygon(0, label="car", group_id=4), polygon(30, label="car", group_id=4)
    (mask,) = read_clip(cvat(tmp_path / "a.xml", image(0, "0.png", *parts))).masks
    assert (mask.rle.area(), mask.rle.box()) == (200, Box(0, 10, 40, 10))


def test_a_turned_ellipse_is_a_mask(tmp_path):
    shape = element("ellipse", label="car", cx=30, cy=24, rx=20, ry=5, rotation=90)
    (mask,) = read_clip(cvat(tmp_path / "a.xml", image(0, "0.png", shape))).masks
    assert mask.rle.box() == Box(25, 4, 10, 40)


def test_images_that_cvat_counted_in_text_order_are_matched_by_name(tmp_path):
    names = sorted(f"{n}.png" for n in range(12))
    shapes = {
        "1.png": polygon(11, label="car", group_id=1),
        "11.png": polygon(21, label="car", group_id=1),
    }
    path = cvat(
        tmp_path / "in.xml", *(image(n, one, shapes.get(one, "")) for n, one in enumerate(names))
    )
    for old in list(write_frames(tmp_path / "frames", range(12)).iterdir()):
        old.rename(old.with_name(f"{int(old.stem)}.png"))
    fill(tmp_path / "frames", path, tmp_path / "out.xml", model="interpolate")
    images = ElementTree.parse(tmp_path / "out.xml").findall("image[mask]")
    assert {one.get("name"): int(one[0].get("left")) for one in images} == {
        f"{n}.png": 10 + n for n in range(2, 11)
    }


def test_a_projects_tasks_are_clips_that_each_count_from_0(tmp_path):
    tasks = "".join(
        f"<task><id>{n}</id><name>{name}</name><size>5</size><subset>a</subset>{SIZE}</task>"
        for n, name in ((1, "one"), (2, "two"))
    )
    own = [
        track(n, polygon(10, frame=start), polygon(12, frame=start + 2), task_id=n, subset="a")
        for n, start in ((1, 0), (2, 6))
    ]
    path = cvat(tmp_path / "in.xml", *own, meta=f"<project><tasks>{tasks}</tasks></project>")
    for name in "one", "two":
        write_frames(tmp_path / "frames" / name, range(5))
    done = fill(tmp_path / "frames", path, tmp_path / "out.xml", model="interpolate")
    assert {name: frames_of(own) for name, own in done.clips.items()} == {"one": [1], "two": [2]}
    new = ElementTree.parse(tmp_path / "out.xml").findall("track[mask]")
    assert [(one.get("task_id"), one[0].get("frame")) for one in new] == [("1", "1"), ("2", "7")]


def test_box_tracks_are_matched_to_the_masks_that_they_hold(tmp_path):
    boxes = [element("box", frame=f, xtl=10 + f, ytl=10, xbr=22 + f, ybr=20) for f in (1, 2)]
    drawn = track(0, polygon(10, frame=0), polygon(14, frame=4))
    done = filled(tmp_path, drawn, track(7, *boxes), boxes=tmp_path / "in.xml")
    assert [(mask.key, mask.rle.box().w) for mask in done.filled] == [
        ((1, "0"), 12),
        ((2, "0"), 12),
    ]


def test_a_zip_is_read_and_written_and_no_member_is_extracted(tmp_path):
    path = cvat(tmp_path / "in.xml", track(0, polygon(10, frame=0), polygon(12, frame=2)))
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        archive.write(path, "annotations.xml")
        for name in "../escape.png", "__MACOSX/._annotations.xml":
            archive.writestr(name, "litter")
    frames = write_frames(tmp_path / "frames", range(3))
    fill(frames, tmp_path / "in.zip", tmp_path / "out.zip", model="interpolate")
    assert zipfile.ZipFile(tmp_path / "out.zip").namelist() == ["annotations.xml"]
    assert len(read_clip(tmp_path / "out.zip").masks) == 3
    assert not list(tmp_path.parent.rglob("escape.png"))


def test_an_export_that_states_no_size_takes_it_from_the_frames(tmp_path):
    own = track(0, polygon(10, frame=0), polygon(12, frame=2))
    assert frames_of(filled(tmp_path, own, meta="<task/>")) == [1]
    with pytest.raises(InputError, match="--frames"):
        load(tmp_path / "in.xml")


def test_what_another_format_cannot_hold_is_counted(tmp_path):
    shapes = polygon(10, RED, label="car"), element("points", label="car", points="1,1")
    notes = convert(cvat(tmp_path / "a.xml", image(0, "0.png", *shapes)), tmp_path / "a.txt")
    assert "1 attributes, 1 polygons' points (their pixels are kept), 1 <points> shapes" in notes[1]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"rle": "0, 5"}, "does not add up"),
        ({"rle": "x"}, "whole numbers"),
        ({"top": ""}, "a number"),
    ],
)
def test_a_broken_mask_is_named(tmp_path, fields, cause):
    good = {"label": "car", "rle": "0, 4", "left": 0, "top": 0, "width": 2, "height": 2}
    with pytest.raises(InputError, match=rf"a\.xml: image 0\.png, shape 1: .*{cause}"):
        load(cvat(tmp_path / "a.xml", image(0, "0.png", element("mask", **good | fields))))


@pytest.mark.parametrize(
    "drawn", [[track(3, polygon(10, frame=2))], [lone_mask(0, 0, 9), lone_mask(1, 2, 10)]]
)
def test_a_table_of_boxes_finds_its_track_by_cvats_id_or_else_by_place(tmp_path, drawn):
    (tmp_path / "boxes.csv").write_text("frame,id,x,y,w,h\n1,3,10,10,10,10\n4,3,12,10,10,10\n")
    assert frames_of(filled(tmp_path, *drawn, boxes=tmp_path / "boxes.csv")) == [1, 4]


def test_a_task_holds_its_stop_frame(tmp_path):
    task = "<size>3</size><start_frame>0</start_frame><stop_frame>2</stop_frame>"
    own = track(0, polygon(10, frame=0), polygon(12, frame=2))
    assert frames_of(filled(tmp_path, own, task=task, frames=range(3))) == [1]
    assert load(tmp_path / "in.xml").clips[0].listing.length == 3

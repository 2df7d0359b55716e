"""COCO-video, YouTube-VIS and LabelMe."""

import json

import numpy as np
import pytest

from masktween import InputError, convert, fill
from masktween.datasets.loading import load, read_clip
from tests.formats.exports import coco, labelme, youtube_vis
from tests.making import decode, mask, rectangle, write_frames


def filled(tmp_path, path, out="out.json", **options):
    frames = write_frames(tmp_path / "frames" / "clip", range(5)).parent
    return fill(frames, path, tmp_path / out, model="interpolate", **options)


def content(path):
    return json.loads(path.read_text())


@pytest.mark.parametrize(
    "segmentation",
    [
        [[10, 10, 22, 10, 22, 18, 10, 18]],
        {"size": [48, 64], "counts": mask(0).rle.counts},
        {"size": [48, 64], "counts": [0, 0, *mask(0).rle.runs().tolist()]},
    ],
    ids=["polygon", "compressed", "plain"],
)
def test_cocos_three_kinds_of_mask_are_the_same(tmp_path, segmentation):
    clip = read_clip(coco(tmp_path / "a.json", [0], segmentation=segmentation))
    assert clip.masks == (mask(0, track="9"),)


def test_coco_keeps_its_records_and_gains_images_and_annotations_like_them(tmp_path):
    filled(tmp_path, coco(tmp_path / "in.json"))
    old, new = content(tmp_path / "in.json"), content(tmp_path / "out.json")
    assert {
        key: new[key][:2] if key in ("images", "annotations") else new[key] for key in new
    } == old
    assert new["images"][2] == old["images"][0] | {
        "id": 6,
        "frame_id": 1,
        "file_name": "clip/000001.png",
    }
    added = new["annotations"][2]
    assert (added["id"], added["image_id"], added["instance_id"]) == (6, 6, 9)
    assert (added["bbox"], added["area"], added["attributes"]["colour"]) == (
        [12, 10, 10, 10],
        100,
        "red",
    )


def test_youtube_vis_lengthens_every_list_of_a_track_for_new_frames(tmp_path):
    filled(tmp_path, youtube_vis(tmp_path / "in.json"))
    (old,), new = content(tmp_path / "in.json")["annotations"], content(tmp_path / "out.json")
    (own,), (video,) = new["annotations"], new["videos"]
    assert video["file_names"] == [f"clip/{n:06}.png" for n in range(video["length"])]
    assert (own["occlusion"], own["note"]) == (["a", None, "b", None, "c"], "mine")
    assert own["segmentations"][::4] == old["segmentations"][::2]
    assert [box and box[0] for box in own["bboxes"]] == [None, 12, 14, 16, None]


@pytest.mark.parametrize("make", [coco, youtube_vis])
def test_an_addition_holds_only_the_new_masks(tmp_path, make):
    filled(tmp_path, make(tmp_path / "in.json"), only_new=True)
    assert [one.frame for one in read_clip(tmp_path / "out.json").masks] == [1, 2, 3]
    assert content(tmp_path / "out.json")["categories"] == [{"id": 5, "name": "car"}]


def test_a_crowd_is_an_ignore_region(tmp_path):
    clip = read_clip(coco(tmp_path / "a.json", iscrowd=1))
    assert (len(clip.masks), len(clip.ignored)) == (0, 2)


def test_cvats_interpolation_in_coco_is_no_keyframe(tmp_path):
    assert not read_clip(coco(tmp_path / "a.json", attributes={"keyframe": False})).masks


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"image_id": 99}, "annotations.0: there is no image"),
        ({"image_id": 1}, "annotations.1: id 9 is in frame 0 twice"),
        ({"category_id": None}, "annotations.0.category_id"),
        ({"segmentation": {"size": [48, 64], "counts": "44"}}, "annotations.0: the mask is broken"),
        ({"segmentation": {"size": [64, 48], "counts": [3072]}}, "rotated"),
        ({"segmentation": [[1, 2, 3]]}, "not pairs"),
        ({"segmentation": [[0, 0, 1e9, 0, 5, 5]]}, "past the limit"),
    ],
)
def test_a_bad_annotation_is_named(tmp_path, change, cause):
    with pytest.raises(InputError, match=rf"a\.json: .*{cause}"):
        load(coco(tmp_path / "a.json", **change))


@pytest.mark.parametrize("name", ["../secret/000000.png", "{}/secret/000000.png"])
def test_a_file_name_never_leads_out_of_the_frames(tmp_path, name):
    write_frames(tmp_path / "secret", range(5))
    (tmp_path / "frames").mkdir()
    path = coco(tmp_path / "a.json")
    path.write_text(path.read_text().replace("clip/000000.png", name.format(tmp_path)))
    with pytest.raises(InputError, match="holds no frames"):
        fill(tmp_path / "frames", path, tmp_path / "out.json")


@pytest.mark.parametrize(
    ("first", "second", "tracks"),
    [
        (("cat", 1), ("cat", 2), {"1", "2"}),
        (("cat", None), ("dog", None), {"cat", "dog"}),
        (("cat", 1), ("dog", 1), {"cat-1", "dog-1"}),
        (("cat", None), ("cat", None), {"m1", "m2"}),
    ],
)
def test_labelmes_tracks_are_named_by_group_or_label_or_else_linked(
    tmp_path, first, second, tracks
):
    shapes = {0: [(*first, 5), (*second, 40)], 2: [(*second, 42), (*first, 7)]}
    done = filled(tmp_path, labelme(tmp_path / "clip", shapes), out="out")
    assert {one.track for one in done.filled} == tracks
    assert np.array_equal(
        sum(decode(one.rle) for one in done.filled),
        rectangle(6, 10, 11, 11) | rectangle(41, 10, 11, 11),
    )
    assert content(tmp_path / "out" / "000002.json") == content(tmp_path / "clip" / "000002.json")
    new = content(tmp_path / "out" / "000001.json")
    assert {(one["label"], one["group_id"]) for one in new["shapes"]} == {first, second}
    assert new["shapes"][0]["flags"] == {"wet": True, "masktween_accepted": False}
    assert (tmp_path / "out" / new["imagePath"]).is_file()
    assert read_clip(tmp_path / "out").tracks().keys() == tracks


def test_a_typed_label_loses_its_spaces_and_an_unknown_shape_is_not_passed_over(tmp_path):
    folder = labelme(tmp_path, {0: [("cat ", None, 5)], 2: [("cat", None, 7)]})
    assert list(read_clip(folder).tracks()) == ["cat"]
    (folder / "000002.json").write_text(
        (folder / "000002.json").read_text().replace("poly", "Poly")
    )
    with pytest.raises(InputError, match=r"000002\.json: shapes\.0\.shape_type"):
        load(folder)


def test_youtube_vis_gives_boxes_and_keeps_them_as_they_were_drawn(tmp_path):
    own = content(path := youtube_vis(tmp_path / "in.json"))
    own["annotations"][0]["bboxes"] = [None, [13.5, 9, 12, 12], None]
    path.write_text(json.dumps(own))
    assert [one.frame for one in filled(tmp_path, path, boxes=path).filled] == [2]
    assert content(tmp_path / "out.json")["annotations"][0]["bboxes"][1] == [13.5, 9, 12, 12]


def test_a_new_images_frame_id_counts_on_from_the_first(tmp_path):
    filled(tmp_path, coco(tmp_path / "in.json", frames=(2, 4)))
    assert [one["frame_id"] for one in content(tmp_path / "out.json")["images"]] == [2, 4, 3]


def test_a_youtube_vis_clip_is_named_after_its_frames_folder(tmp_path):
    assert read_clip(youtube_vis(tmp_path / "in.json")).name == "clip"


def test_labelmes_polygons_are_counted_where_they_become_masks(tmp_path):
    folder = labelme(tmp_path / "in", {0: [("cat", 1, 5), ("cat", 2, 30)]})
    assert "2 polygon" in convert(folder, tmp_path / "out.json")[0]


def test_a_labelme_mask_without_its_pixels_is_named(tmp_path):
    path = labelme(tmp_path, {0: [("cat", None, 5)]}) / "000000.json"
    path.write_text(path.read_text().replace("polygon", "mask"))
    with pytest.raises(InputError, match="needs its points and its mask"):
        load(tmp_path)

"""Files that the other tools made themselves."""

import json
from collections import Counter

import numpy as np
import pytest
from PIL import Image, ImageDraw

from masktween import InputError, convert, fill
from masktween.datasets.loading import load, read_clip
from masktween.formats import cityscapes
from masktween.labels import Box
from tests.making import decode


@pytest.fixture
def samples(reference):
    return reference / "data" / "formats"


def test_cvat_for_video(samples):
    (document,) = load(samples / "datumaro" / "cvat_for_video").documents
    (clip,) = document.clips
    assert [(one.frame, one.category, one.box) for one in clip.boxes] == [
        (10, "II", Box(3, 4, 7, 1))
    ]
    assert (list(clip.listing.numbers), clip.listing.size) == ([10, 13, 16, 19], (20, 25))
    assert document.extras == {"attributes": 2, "<points> shapes": 1, "<polyline> shapes": 1}


@pytest.mark.parametrize(
    ("name", "clips"),
    [("export_project", ["Test", "train", "Validation"]), ("export_task", ["train"])],
)
def test_cvat_for_images(samples, name, clips):
    labels = load(samples / "datumaro" / "cvat_for_images" / name)
    assert [clip.name for clip in labels.clips] == clips
    for clip, frames in labels.footage(samples / "datumaro" / "cvat_for_images" / name):
        ((mask,), (boxed,)) = clip.masks, clip.boxes
        assert (mask.frame, mask.rle.size, boxed.box) == (1, (10, 10), Box(0, 2, 4, 2))
        assert decode(mask.rle)[3, 2:4].any()
        assert frames.numbers == [0, 1]


def test_datumaros_mots(samples):
    found = {
        clip.name: {(m.frame, m.track, m.category) for m in clip.masks}
        for clip in load(samples / "datumaro" / "mots").clips
    }
    train = {(1, "3002", "c"), (1, "4001", "d"), (1, "4003", "d"), (2, "4002", "d")}
    assert found == {"train": train, "val": {(3, "1001", "a")}}


def test_datumaros_coco(samples):
    train, val = load(samples / "datumaro" / "coco_instances").clips
    assert [(one.category, one.box) for one in train.boxes] == [("b", Box(2, 2, 3, 1))]
    assert [(one.category, one.rle.box()) for one in val.masks] == [
        ("a", Box(0, 0, 1, 2)),
        ("b", Box(0, 0, 2, 10)),
    ]


@pytest.mark.parametrize("name", ["dataset", "train_dataset"])
def test_datumaros_cityscapes(samples, name):
    root = samples / "datumaro" / "cityscapes" / name
    assert len(cityscapes.stills(root)) == 1
    for labels in root.rglob("*instanceIds.png"):
        ids = np.asarray(Image.open(labels))
        found = {int(mask.track): decode(mask.rle).tolist() for mask in cityscapes.read(labels)}
        assert found == {value: (ids == value).tolist() for value in ids[ids >= 24_000].tolist()}


def test_mmtrackings_files(samples):
    (mask,) = read_clip(samples / "mmtracking" / "demo_vis_data" / "ann.json").masks
    assert (mask.key, mask.category, mask.rle.area()) == ((0, "1"), "sedan", 6377)
    path = samples / "mmtracking" / "demo_cocovid_data" / "ann.json"
    real = [one for one in json.loads(path.read_text())["annotations"] if not one["iscrowd"]]
    assert [(one.frame, one.track, list(one.box)) for one in read_clip(path).boxes] == [
        (one["image_id"], str(one["instance_id"]), one["bbox"]) for one in real
    ]
    with pytest.raises(InputError, match="list of results"):
        load(samples / "mmtracking" / "demo_vis_data" / "results.json")


def test_labelmes_video(samples, tmp_path):
    folder = samples / "labelme_video"
    clip = read_clip(folder)
    assert Counter((own[0].category, len(own)) for own in clip.tracks().values()) == {
        ("track", 5): 2,
        ("car", 5): 1,
    }
    canvas = Image.new("L", (1000, 563))
    points = json.loads((folder / "00000100.json").read_text())["shapes"][0]["points"]
    ImageDraw.Draw(canvas).polygon(list(map(tuple, points)), 1, 1)
    assert np.array_equal(decode(clip.masks[0].rle), np.asarray(canvas))

    (keys := tmp_path / "keys").mkdir()
    for name in "00000100.json", "00000104.json":
        (keys / name).write_bytes((folder / name).read_bytes())
    assert len(fill(folder, keys, tmp_path / "out").filled) == 9
    assert len(list((tmp_path / "out").glob("*.jpg"))) == 5


def test_davis_2017_and_the_mask_with_two_channels(samples, tmp_path):
    folder = samples / "davis2017_palette" / "bmx-trees"
    convert(folder, tmp_path / "a.json")
    convert(tmp_path / "a.json", tmp_path / "back")
    for path in folder.iterdir():
        ours, theirs = Image.open(tmp_path / "back" / path.name), Image.open(path)
        assert np.array_equal(ours, theirs)
        assert ours.getpalette()[:9] == theirs.getpalette()[:9]
    (mask,) = read_clip(samples / "davis_two_channel").masks
    grey = np.asarray(Image.open(samples / "davis_two_channel" / "00077.png"))[..., 0]
    assert mask.key == (77, "1")
    assert np.array_equal(decode(mask.rle), grey > 127)

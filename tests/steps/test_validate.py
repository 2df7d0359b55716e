import shutil
from dataclasses import replace

import pytest

from masktween.datasets.source import Source
from masktween.labels import Rle
from masktween.recipes import resolve
from masktween.steps.preprocess import preprocess
from masktween.steps.validate import validate
from tests.making import encode, line, mask, rectangle, write_sequence


@pytest.fixture
def data(tmp_path):
    for name in "0000", "0002":
        write_sequence(tmp_path / "data", name)
    return tmp_path / "data"


def problems(data, **settings):
    preprocess([Source.resolve(str(data))], data.parent / "index")
    return validate(data.parent / "index", resolve(settings), data.parent / "report.html")


def test_sound_data_passes_though_a_frame_is_missing(data):
    (data / "training" / "image_02" / "0000" / "000003.png").unlink()
    assert problems(data) == ""


@pytest.mark.parametrize(
    ("added", "expected"),
    [
        (replace(mask(3, track="1002"), rle=Rle(48, 64, "44")), "masks decode"),
        (mask(3, w=0, track="1002"), "masks are not empty"),
        (replace(mask(3, track="1002"), rle=encode(rectangle(1, 1, 4, 4).T)), "frame's size"),
        (mask(3, x=40), "ids are unique"),
    ],
)
def test_a_bad_mask_is_named_in_the_message_and_the_report(data, added, expected):
    with (data / "instances_txt" / "0002.txt").open("a") as file:
        file.write(line(added))
    found, row = problems(data), f"instances_txt/0002.txt:9 (frame 3, id {added.track})"
    assert found.count("expected that") == 1
    assert expected in found
    assert row in found
    assert row in (data.parent / "report.html").read_text()


def test_a_sequence_on_two_lists_is_named_and_its_name_stays_text(data):
    write_sequence(data, "<script>")
    (data / "ImageSets").mkdir()
    for split in "train", "val":
        (data / "ImageSets" / f"{split}.txt").write_text("<script>\n")
    assert "two splits\n  <script> is in train\n  <script> is in val" in problems(data)
    assert "<script>" not in (data.parent / "report.html").read_text()


def test_splits_without_the_wanted_class_are_empty(data):
    assert problems(data, task={"categories": ["pedestrian"]}).count("has pedestrian masks") == 2


def test_labels_without_any_frame_fail(data):
    for name in "0000", "0002":
        shutil.rmtree(data / "training" / "image_02" / name)
    assert problems(data).count("masks with frames") == 2


def test_empty_label_files_fail(data):
    for path in (data / "instances_txt").iterdir():
        path.write_text("")
    assert problems(data).count("masks with frames") == 2


def test_val_with_nothing_to_hide_fails_before_training_does(data):
    (data / "instances_txt" / "0002.txt").write_text(line(mask(0)) + line(mask(1)))
    assert problems(data).startswith("expected that val has car masks")

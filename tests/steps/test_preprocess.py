import numpy as np
import pytest
from PIL import Image

from masktween.datasets.index import Index
from masktween.datasets.source import Source
from masktween.errors import InputError
from masktween.steps.merge import merge
from masktween.steps.preprocess import preprocess
from masktween.storage import write_text
from tests.making import rectangle, write_frames, write_sequence


def indexed(root, out):
    preprocess([Source.resolve(str(root))], out)
    return Index.read(out).table


def test_kitti_mots_gives_the_thesiss_six_counts(reference, tmp_path):
    cars = preprocess([Source.resolve(str(reference / "data" / "kitti_mots"))], tmp_path)["car"]
    assert {split: (found["masks"], found["triplets"]) for split, found in cars.items()} == {
        "train": (21_089, 20_127),
        "val": (2_798, 2_706),
        "test": (2_973, 2_869),
    }


def test_png_labels_give_the_same_index_as_text(tmp_path):
    labels = write_sequence(tmp_path / "data", "0000")
    from_text = indexed(tmp_path / "data", tmp_path / "text")
    labels.unlink()
    (folder := tmp_path / "data" / "instances" / "0000").mkdir(parents=True)
    for frame in range(8):
        ids = 1001 * rectangle(10 + frame, 10, 12, 8).astype(np.uint16)
        Image.fromarray(ids).save(folder / f"{frame:06}.png")
    from_png = indexed(tmp_path / "data", tmp_path / "png")
    assert from_png.drop(columns="place").equals(from_text.drop(columns="place"))
    assert from_png.loc[2, ["x", "y", "w", "h"]].tolist() == [12, 10, 12, 8]


def test_new_sequences_move_no_old_one(tmp_path):
    splits = []
    for count in 12, 24:
        for number in range(count):
            write_sequence(tmp_path / "data", f"street-{number}", frames=1)
        table = indexed(tmp_path / "data", tmp_path / str(count))
        splits.append(set(zip(table["clip"], table["split"], strict=True)))
    assert splits[0] < splits[1]
    assert {split for _, split in splits[1]} == {"train", "val", "test"}


@pytest.mark.parametrize("name", ["0000", "0002", "0006"], ids=["train", "val", "test"])
def test_a_lone_sequence_is_split_by_time(tmp_path, name):
    write_sequence(tmp_path / "data", name, frames=12)
    assert (
        indexed(tmp_path / "data", tmp_path / "out")["split"].tolist()
        == ["train"] * 9 + ["val"] * 3
    )


def test_a_folder_of_another_layout_is_explained(tmp_path):
    with pytest.raises(InputError, match=r"holds no labels.*KITTI MOTS"):
        indexed(tmp_path, tmp_path / "out")


def write_still(root, split, ids, size=(64, 48)):
    for kind in "gtFine", "leftImg8bit":
        (root / kind / split / "ulm").mkdir(parents=True)
    Image.fromarray(ids.astype(np.uint16)).save(
        root / "gtFine" / split / "ulm" / "u_gtFine_instanceIds.png"
    )
    Image.new("RGB", size).save(root / "leftImg8bit" / split / "ulm" / "u_leftImg8bit.png")


def test_cityscapes_adds_its_training_instances_to_train_and_no_groups(tmp_path):
    write_sequence(tmp_path / "data", "0000")
    indexed(tmp_path / "data", tmp_path / "index")
    ids = (
        26000 * rectangle(0, 0, 5, 5) + 26 * rectangle(9, 9, 5, 5) + 24001 * rectangle(30, 9, 2, 5)
    )
    for split in "train", "val":
        write_still(tmp_path / "city", split, ids)
    merge(tmp_path / "index", Source.resolve(str(tmp_path / "city")), tmp_path / "merged")
    stills = Index.read(tmp_path / "merged").table.query("source == 'cityscapes'")
    assert stills[["split", "category", "area"]].to_numpy().tolist() == [
        ["train", "pedestrian", 10],
        ["train", "car", 25],
    ]


def test_a_still_of_another_size_than_its_labels_is_named(tmp_path, sample_index):
    write_still(tmp_path / "city", "train", 26000 * rectangle(0, 0, 5, 5), size=(32, 24))
    with pytest.raises(InputError, match=r"u_gtFine_instanceIds\.png: not the size"):
        merge(sample_index, Source.resolve(str(tmp_path / "city")), tmp_path / "merged")


def write_davis(root, name, ids, mode):
    write_frames(root / "JPEGImages" / "480p" / name, range(2))
    (folder := root / "Annotations" / "480p" / name).mkdir(parents=True)
    image = Image.fromarray(ids.astype(np.uint8))
    if mode == "P":
        image.putpalette(bytes(range(256)) * 3)
    for frame in range(2):
        image.convert(mode).save(folder / f"{frame:05}.png")


@pytest.mark.parametrize(
    ("mode", "values", "expected"),
    [
        ("P", (1, 2, 255), {"1": 25, "2": 12}),
        ("L", (255, 128, 0), {"1": 25, "128": 12}),
        ("LA", (255, 255, 0), {"1": 37}),
        ("L", (1, 2, 0), {"1": 25, "2": 12}),
    ],
    ids=["2017 with void", "two shades", "grey and alpha", "grey ids"],
)
def test_davis_masks_give_their_objects(tmp_path, mode, values, expected):
    shapes = rectangle(0, 0, 5, 5), rectangle(9, 9, 3, 4), rectangle(30, 9, 2, 2)
    write_davis(tmp_path / "data", "bear", np.tensordot(values, shapes, 1), mode)
    first = indexed(tmp_path / "data", tmp_path / "out").query("frame == 0")
    assert dict(zip(first["track"], first["area"], strict=True)) == expected


def test_several_data_sets_keep_their_own_splits_and_frames(tmp_path):
    write_sequence(tmp_path / "kitti", "0002")
    write_davis(tmp_path / "davis", "0002", 255 * rectangle(0, 0, 5, 5), "L")
    line = "/JPEGImages/480p/0002/00000.jpg /Annotations/480p/0002/00000.png \n"
    write_text(tmp_path / "davis" / "ImageSets" / "480p" / "train.txt", line)
    preprocess(
        [Source.resolve(str(tmp_path / name)) for name in ("kitti", "davis")], tmp_path / "out"
    )
    index = Index.read(tmp_path / "out")
    for split, clip, root in ("val", "video/0002", "kitti"), ("train", "video-2/0002", "davis"):
        ((name, _, frames),) = index.usable(split, ["car", "object"]).clips()
        assert name == clip
        assert frames.name(0).startswith(str(tmp_path / root))


def test_real_davis_is_split_by_its_lists(reference, tmp_path):
    table = indexed(reference / "data" / "davis", tmp_path)
    assert table.groupby("split")["clip"].nunique().to_dict() == {"train": 30, "val": 12}
    assert set(table["track"]) == {"1"}


def test_cityscapes_cars_are_learned_beside_video_of_another_class(tmp_path):
    write_davis(tmp_path / "data", "bear", 255 * rectangle(0, 0, 5, 5), "L")
    indexed(tmp_path / "data", tmp_path / "index")
    write_still(tmp_path / "city", "train", 26000 * rectangle(0, 0, 5, 5))
    merge(tmp_path / "index", Source.resolve(str(tmp_path / "city")), tmp_path / "merged")
    usable = Index.read(tmp_path / "merged").usable("train", None, stills=True)
    assert set(usable.table["category"]) == {"object", "car"}

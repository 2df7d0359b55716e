"""Many clips in one call, and learning from a team's own files."""

import pytest

from masktween import InputError, convert, fill, score
from masktween.datasets.index import Index
from masktween.datasets.loading import load
from masktween.datasets.saving import write_clip
from masktween.datasets.source import Source
from masktween.formats import boxes_csv
from masktween.formats.catalog import FORMATS
from masktween.labels import Box, Clip, Listing
from masktween.recipes import resolve
from masktween.recipes.trials import tasks
from masktween.steps.preprocess import preprocess
from tests.making import filmed, mask, output_for, write_frames, write_video

TRUTH = [mask(frame, x=10 + frame, category="fish") for frame in range(7)]


@pytest.fixture
def footage(tmp_path):
    """One clip as a video and one as images, with keyframes, and one that has no frames."""
    root, pictures = tmp_path / "data", filmed(TRUTH)
    write_frames(root / "frames" / "b", range(7))
    write_video(root / "frames" / "a.mp4", [pictures[n] for n in pictures.numbers])
    for name in "abc":
        write_clip(tmp_path / "keys" / f"{name}.txt", Clip(tuple(TRUTH[::3])))
        write_clip(tmp_path / "truth" / f"{name}.txt", Clip(tuple(TRUTH)))
    return root


@pytest.mark.parametrize("format", FORMATS)
def test_a_data_set_is_filled_scored_and_indexed_without_its_filled_masks(
    tmp_path, footage, format
):
    keys = output_for(tmp_path, format) if FORMATS[format].holds_many else tmp_path / "out"
    convert(tmp_path / "keys", keys, format=format)
    out = footage / f"labels{keys.suffix}"
    done = fill(footage / "frames", keys, out, model="interpolate")
    assert (list(done.clips), len(done.filled)) == (["a", "b"], 8)
    assert "c: left, as it has no frames" in done.notes
    assert score(out, tmp_path / "truth", skip=keys) == pytest.approx((200 / 3, 200 / 3, 12, 4))

    preprocess([Source.resolve(str(footage))], tmp_path / "index")
    index = Index.read(tmp_path / "index")
    assert (index.classes, set(index.table["frame"])) == (("fish",), {0, 3, 6})
    assert index.table["image"].notna().sum() == 6


def test_training_reads_a_videos_frames_from_files_that_are_gone_afterwards(tmp_path, footage):
    write_clip(footage / "a.xml", Clip(tuple(TRUTH), name="a"))
    preprocess([Source.resolve(str(footage))], tmp_path / "index")
    index = Index.read(tmp_path / "index")
    ((_, _, packed),) = index.usable("train", None).clips()
    with index.unpacked("train") as unpacked:
        ((_, _, frames),) = unpacked.usable("train", None).clips()
        assert (frames[3] == packed[3]).all()
    assert [path.exists() for path in frames.files().values()] == [False] * 5


def test_tracks_with_keyframes_on_frames_of_their_own_can_be_evaluated(tmp_path):
    masks = [mask(n, x=20 * (n % 2), track=f"100{n % 2}") for n in range(40)]
    write_clip(tmp_path / "data" / "a.txt", Clip(tuple(masks)))
    write_frames(tmp_path / "data" / "a", range(40))
    preprocess([Source.resolve(str(tmp_path / "data"))], tmp_path / "index")
    ((_, task, _),) = tasks(Index.read(tmp_path / "index"), "val", resolve({}).settings)
    assert sorted(one.frame for one in task.hidden) == [32, 33, 36, 37]


def test_a_tuned_model_must_beat_the_default_except_on_the_sample(tmp_path, footage, sample_index):
    write_clip(footage / "b.txt", Clip(tuple(TRUTH)))
    preprocess([Source.resolve(str(footage))], tmp_path / "index")
    own, tuning = Index.read(tmp_path / "index"), resolve({})
    assert list(tuning.baselines(own)) == ["interpolation", "the default model"]
    assert list(tuning.baselines(Index.read(sample_index))) == ["interpolation"]


def test_each_clip_has_its_own_boxes(tmp_path, footage):
    boxes_csv.write(tmp_path / "boxes" / "b.csv", {(1, "1001"): Box(1, 1, 9, 9)})
    given = footage, tmp_path / "keys", tmp_path / "out"
    done = fill(*given, boxes=tmp_path / "boxes", model="interpolate")
    assert {name: len(own.filled) for name, own in done.clips.items()} == {"a": 0, "b": 1}


def test_many_clips_do_not_fit_one_text_file(tmp_path, footage):
    with pytest.raises(InputError, match="name a folder, with --format mots"):
        fill(footage, tmp_path / "keys", tmp_path / "out.txt")


def test_tracks_are_matched_by_place_where_two_formats_share_no_id(tmp_path):
    for name, ids in ("a.txt", ("1001", "1002")), ("b.json", ("8", "3")):
        write_clip(tmp_path / name, Clip((mask(0, track=ids[0]), mask(0, x=40, track=ids[1]))))
    assert score(tmp_path / "a.txt", tmp_path / "b.json").J == 100


def test_real_davis_goes_in_and_out_in_one_call(reference, tmp_path):
    davis = reference / "data" / "davis"
    convert(davis, tmp_path / "all.json", frames=davis)
    assert score(tmp_path / "all.json", davis)[:3] == (100, 100, 42 * 19)


@pytest.mark.parametrize(
    ("labels", "frames"),
    [
        ("{}/labels.xml", "{}/take.mp4"),
        ("{}/annotations.xml", "{}/images"),
        ("train/{}/gt/gt.txt", "train/{}/img1"),
        ("train/Annotations/{}", "train/JPEGImages/{}"),
        ("labels/{}.json", "videos/{}.MP4"),
    ],
)
def test_each_clip_finds_its_own_frames_in_the_usual_layouts(tmp_path, labels, frames):
    for name, count in ("a", 7), ("b", 9):
        write_clip(tmp_path / labels.format(name), Clip(tuple(TRUTH[::3])))
        if "." in frames:
            (path := tmp_path / frames.format(name)).parent.mkdir(exist_ok=True)
            write_video(path, [filmed(TRUTH)[0]] * count)
        else:
            write_frames(tmp_path / frames.format(name), range(count))
    assert [len(own.numbers) for _, own in load(tmp_path).footage(tmp_path)] == [7, 9]


def test_youtube_voss_classes_are_read_and_stay_with_the_output(tmp_path):
    write_clip(
        tmp_path / "vos" / "Annotations" / "a", Clip((mask(0, track="2", category="object"),))
    )
    meta = '{"videos": {"a": {"objects": {"2": {"category": "seal"}}}}}'
    (tmp_path / "vos" / "meta.json").write_text(meta)
    convert(tmp_path / "vos", tmp_path / "out")
    assert load(tmp_path / "out").clips[0].classes() == {"2": "seal"}


@pytest.mark.parametrize("format", ["coco", "davis"])
def test_one_clips_frames_are_not_taken_for_those_of_others_with_like_names(
    tmp_path, footage, format
):
    keys = output_for(tmp_path, format, "set")
    convert(tmp_path / "keys", keys, format=format)
    done = fill(footage / "frames" / "b", keys, output_for(tmp_path, format), model="interpolate")
    assert list(done.clips) == ["b"]


def test_clips_whose_images_share_a_folder_are_told_apart_by_name(tmp_path):
    for name, count in ("a", 7), ("b", 8):
        listing = Listing({0: f"{name}_000000.png"})
        write_clip(tmp_path / f"{name}.json", Clip(tuple(TRUTH[::3]), listing=listing))
        for path in list(write_frames(tmp_path / "images", range(count)).glob("0*")):
            path.rename(path.with_name(f"{name}_{path.name}"))
    assert [len(own.numbers) for _, own in load(tmp_path).footage(tmp_path)] == [7, 8]

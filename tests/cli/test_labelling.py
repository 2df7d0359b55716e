import json
import subprocess
import sys

import pytest

from masktween import api
from masktween.datasets.saving import write_clip
from masktween.labels import Clip
from tests.making import line, mask, write_frames


@pytest.fixture
def clip(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_frames(tmp_path / "frames", range(3))
    (tmp_path / "keys.txt").write_text(line(mask(0)) + line(mask(2, x=14)))
    (tmp_path / "truth.txt").write_text("".join(line(mask(f, x=10 + 2 * f)) for f in range(3)))
    return tmp_path


def test_fill_writes_the_keyframes_and_what_lies_between(clip, command):
    given = "--masks", "keys.txt", "--model", "interpolate"
    status, said, _ = command("fill", "frames", *given, "--out", "new/out.txt")
    assert (status, said) == (0, "Filled 1 masks with interpolate, kept 2: new/out.txt\n")
    assert (clip / "new" / "out.txt").read_text() == (clip / "truth.txt").read_text()


def test_fill_uses_the_shipped_model_unless_told_otherwise(sample, tmp_path, command):
    video, demo, out = sample / "video", sample / "demo", tmp_path / "out.txt"
    given = "--masks", demo / "keyframes.txt", "--out", out
    _, said, _ = command("fill", video / "training" / "image_02" / "test-00", *given)
    assert "masks with tween/" in said
    assert (
        api.score(out, video / "instances_txt" / "test-00.txt", skip=demo / "keyframes.txt").J > 88
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere", "--out", "out.txt"], "nowhere: no such folder"),
        (["frames", "--out", "out.csv"], "ends in .txt"),
        (["frames", "--out", "out.txt", "--format", "coco"], "is written to .json"),
        (["frames", "--out", "frames"], "would be overwritten"),
        (["frames", "--out", "out.txt", "--review", "."], "would be overwritten"),
        (["frames", "--out", "out.txt", "--accept", "1"], "no filled mask there"),
        (["frames", "--out", "frames/../keys.txt"], "would be overwritten"),
        (["frames", "--out", "link.txt"], "would be overwritten"),
        (["frames", "--out", "out.txt", "--boxes", "none.csv"], "none.csv: no such file"),
        (["frames", "--out", "out.txt", "--model", "best"], "unknown model 'best'"),
        (["frames", "--out", "out.txt", "--model", "frames"], "not a model folder"),
        (["frames", "--out", "out.txt", "--model", "models:/x@champion"], "no registry at"),
    ],
)
def test_a_mistake_is_explained_and_changes_no_file(clip, command, arguments, cause):
    (clip / "link.txt").symlink_to("keys.txt")
    before = {path: path.is_file() and path.read_bytes() for path in clip.rglob("*")}
    status, _, error = command("fill", "--masks", "keys.txt", *arguments)
    assert status == 2
    assert cause in error
    assert {path: path.is_file() and path.read_bytes() for path in clip.rglob("*")} == before


@pytest.mark.parametrize(
    ("skip", "expected"),
    [([], {"J": 66.6667, "masks": 3}), (["--skip", "keys.txt"], {"J": 0, "masks": 1})],
)
def test_score_counts_a_missing_mask_as_0(clip, command, skip, expected):
    _, said, _ = command("score", "keys.txt", "--truth", "truth.txt", "--json", *skip)
    assert json.loads(said) == expected | {"F": expected["J"], "missing": 1}


@pytest.mark.parametrize("model", ["interpolate", "default", "thesis"])
def test_filling_loads_none_of_the_platform(clip, speck, model):
    given = str(speck) if model == "thesis" else model
    program = (
        "import sys; from masktween import api;"
        f"api.fill('frames', 'keys.txt', 'out.txt', model={given!r}); print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert not loaded & {"kfp", "dvc", "mlflow", "great_expectations", "lightning", "pandas"}
    assert ("torch" in loaded) == (model == "thesis")


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        ("score keys.txt --truth truth.txt", {"torch", "onnxruntime"}),
        ("convert keys.txt --out out.json", {"torch", "onnxruntime"}),
        ("fill --help", {"numpy", "masktween.api"}),
    ],
)
def test_a_command_loads_only_what_it_needs(clip, words, unwanted):
    command = sys.executable, "-X", "importtime", "-m", "masktween", *words.split()
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert "typer" in imports
    assert not unwanted & set(imports)


def test_a_truncated_frame_is_named_and_leaves_no_output(clip, command):
    frame = clip / "frames" / "000001.png"
    frame.write_bytes(frame.read_bytes()[:60])
    status, _, error = command("fill", "frames", "--masks", "keys.txt", "--out", "out.txt")
    assert (status, "000001.png" in error, list(clip.glob("*out*"))) == (2, True, [])


def test_convert_tells_what_it_renamed_and_no_name_steers_the_terminal(clip, command):
    write_clip(clip / "in.json", Clip((mask(0, category="\x1b[2J"),)))
    status, said, _ = command("convert", "in.json", "--out", "out.txt")
    assert (status, "\x1b" in said, "\\x1b[2J 1001 became car 1001" in said) == (0, False, True)

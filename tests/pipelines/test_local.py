"""`masktween run`, through the real DAG."""

import json
import socket
import subprocess
import sys

import pytest
from mlflow import MlflowClient

from masktween.storage import code_digest
from tests.making import write_sequence

BRIEF = "--set=backbone.epoch_samples=48", "--set=transformer.epoch_samples=48"


def masktween(*arguments):
    command = [sys.executable, "-m", "masktween", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    workdir = tmp_path_factory.mktemp("my python3 runs")  # KFP would rewrite "python3"
    done = masktween("run", "--workdir", workdir, *BRIEF)
    assert done.returncode == 0, done.stdout + done.stderr
    uri = f"sqlite:///{workdir}/mlflow.db"
    return workdir, done, MlflowClient(uri, uri)


def test_the_sample_is_promoted_by_the_unrelaxed_gate(first_run):
    workdir, done, client = first_run
    assert "version 1 was promoted" in done.stdout
    assert str(workdir / "report.html") in done.stdout
    assert "starting from the weights that ship" in done.stderr
    assert "backbone    epoch 2" in done.stderr
    assert not list(workdir.glob("checkpoints/*"))
    tags = client.get_model_version_by_alias("masktween-refiner", "champion").tags
    assert (tags["verdict"], tags["code.hash"]) == ("promoted", code_digest())
    assert len(tags["data.video.hash"]) == 64
    assert json.loads(tags["settings"])["gate"]["min_units"] == 20
    page = (workdir / "report.html").read_text()
    (summary,) = workdir.glob("pipeline/*/register/summary.md")
    assert (
        f"/runs/{client.get_model_version('masktween-refiner', '1').run_id})" in summary.read_text()
    )
    assert all(word in page for word in ("interpolation", "backbone", "Worst", "base64"))


def test_mlflow_has_one_run_with_a_nested_run_for_each_stage(first_run):
    _, _, client = first_run
    run = client.get_run(client.get_model_version("masktween-refiner", "1").run_id)
    nested = client.search_runs(
        [run.info.experiment_id], f"tags.mlflow.parentRunId = '{run.info.run_id}'"
    )
    assert {one.info.run_name for one in nested} == {"backbone", "transformer"}
    assert all(
        len(client.get_metric_history(one.info.run_id, "holdout_loss")) > 1 for one in nested
    )
    assert run.data.metrics["val.candidate.all.J"] > run.data.metrics["val.interpolation.all.J"]
    assert run.data.params["recipe"] == "tween"
    assert {one.dataset.name for one in run.inputs.dataset_inputs} == {"video", "cityscapes"}
    files = {one.path for one in client.list_artifacts(run.info.run_id)}
    assert {"evaluation.html", "validation.html", "verdict.json", "model"} <= files


def test_the_champion_fills_a_test_clip_better_than_interpolation(first_run, command):
    workdir = first_run[0]
    video, demo, out = workdir / "sample" / "video", workdir / "sample" / "demo", workdir / "o.txt"
    found = []
    for model in "models:/masktween-refiner@champion", "interpolate":
        given = "--masks", demo / "keyframes.txt", "--boxes", demo / "boxes.csv", "--out", out
        frames = video / "training" / "image_02" / "test-00"
        assert command("fill", frames, *given, "--model", model, "--workdir", workdir)[0] == 0
        truth = "--truth", video / "instances_txt" / "test-00.txt", "--skip", demo / "keyframes.txt"
        found.append(json.loads(command("score", out, *truth, "--json")[1])["J"])
    assert found[0] > found[1] + 2


def test_a_rerun_trains_nothing_and_registers_nothing(first_run):
    workdir, _, client = first_run
    before = len(client.search_model_versions())
    done = masktween("run", "--workdir", workdir, *BRIEF)
    assert done.returncode == 0
    assert "version 1 was promoted" in done.stdout
    assert "epoch" not in done.stderr
    assert len(client.search_model_versions()) == before


def test_a_transformer_that_is_no_better_reuses_the_backbone_and_is_refused(first_run):
    workdir, _, client = first_run
    worse = "--set", "transformer.epochs=1", "--set", "transformer.epoch_samples=8"
    done = masktween("run", "--workdir", workdir, *BRIEF, *worse)
    assert done.returncode == 3
    assert "does not beat the champion" in done.stdout
    assert "backbone    unchanged" in done.stderr
    assert int(client.get_model_version_by_alias("masktween-refiner", "champion").version) == 1


@pytest.mark.parametrize("fault", ["folder", "line", "rle", "setting", "server"])
def test_bad_input_stops_the_run_before_any_training(
    tmp_path, command, monkeypatch, webhook, fault
):
    labels = write_sequence(tmp_path / "data", "0000")
    arguments = ["run", "--data", tmp_path / "data", "--workdir", tmp_path / "runs"]
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        if fault == "folder":
            arguments[2], cause = tmp_path / "nowhere", "nowhere: no such folder"
        elif fault == "setting":
            arguments += ["--set", "backbone.epoch=3"]
            cause = "backbone.epoch: unknown setting"
        elif fault == "server":
            address = f"127.0.0.1:{closed.getsockname()[1]}"
            monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://me:hunter2@{address}")
            cause = f"cannot reach MLflow at http://{address}"
        else:
            labels.write_text(
                labels.read_text() + ("9 1001" if fault == "line" else "9 1001 1 48 64 44")
            )
            cause = "0000.txt:9"
        status, _, error = command(*arguments)
    assert status == 2
    assert cause in error.partition("error: ")[2]
    assert "training on" not in error
    assert not (tmp_path / "runs" / "mlflow.db").exists()
    logs = "".join(path.read_text() for path in tmp_path.glob("runs/logs/*"))
    assert "hunter2" not in error + logs
    assert [post["event"] for post in webhook] == ["failed"] * (fault not in ("folder", "setting"))

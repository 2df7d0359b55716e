"""From data on S3 to a served champion, on MLflow with PostgreSQL, configured as in `infra/`."""

import multiprocessing
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import mlflow
import pytest
import requests

from masktween import api
from masktween.datasets.loading import read_clip
from masktween.registry.messages import request_of
from tests.integration.servers import BUCKET, free_port, upload

pytestmark = pytest.mark.integration
NAME = "masktween-refiner-sample"
CHAMPION = f"models:/{NAME}@champion"


@pytest.fixture(scope="module")
def promoted(environment, s3, sample, tmp_path_factory):
    brief = "promote=true", "backbone.epoch_samples=16", "transformer.epoch_samples=16"
    data, workdir = upload(s3, sample / "video", "data"), tmp_path_factory.mktemp("runs")
    run = "run", "--data", data, "--workdir", workdir, *(f"--set={one}" for one in brief)
    return subprocess.check_output([sys.executable, "-m", "masktween", *run], env=environment)


@pytest.fixture(autouse=True)
def _in_the_pod(environment, monkeypatch):
    for name in environment.keys() - os.environ.keys():
        monkeypatch.setenv(name, environment[name])


@pytest.fixture
def clip(sample):
    return sample / "video" / "training" / "image_02" / "test-00", sample / "demo" / "keyframes.txt"


def check_serves_what_fill_makes(port, clip, tmp_path):
    images = {int(path.stem): path.read_bytes() for path in clip[0].iterdir()}
    request = request_of(images, read_clip(clip[1])).model_dump()
    address = f"http://127.0.0.1:{port}/invocations"
    served = requests.post(address, json={"inputs": [request]}).json()["predictions"][0]["masks"]
    filled = api.fill(*clip, tmp_path / "out.txt", model=CHAMPION).filled
    assert len(filled) > 30
    assert [(m["frame"], m["id"], m["counts"], m["version"]) for m in served] == [
        (*m.key, m.rle.counts, "1") for m in filled
    ]
    many = [{"frame": 1, "id": str(n), "x": 0, "y": 0, "w": 9, "h": 9} for n in range(20_001)]
    for change, cause in (
        ({"frames": [{"frame": 0, "image": "/etc/hostname"}]}, "frame"),
        ({"keyframes": [{"frame": 0}]}, "counts"),
        ({"boxes": many}, "past the limit"),
    ):
        refusal = requests.post(address, json={"inputs": [request | change]})
        assert (refusal.status_code // 100, cause in refusal.text) == (4, True)


def test_data_on_s3_becomes_a_champion_that_is_served(promoted, s3, start, clip, tmp_path):
    assert f"{NAME} version 1 was promoted" in promoted.decode()
    stored = s3.list_objects_v2(Bucket=BUCKET, Prefix="mlflow/")["Contents"]
    assert any(one["Key"].endswith("weights.safetensors") for one in stored)
    start(port := free_port(), sys.executable, "-m", "masktween", "serve", CHAMPION, "--port", port)
    check_serves_what_fill_makes(port, clip, tmp_path)


def test_mlflow_serves_it_where_the_checkout_was_never_seen(promoted, start, clip, tmp_path):
    """The libraries are this environment's, but not its path to the checkout."""
    venv.create(tmp_path / "env")
    python, own = tmp_path / "env" / "bin" / "python", sysconfig.get_path("purelib")
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "libraries.pth").write_text(own)
    assert subprocess.run([python, "-c", "import masktween"], cwd=tmp_path).returncode
    uri = os.environ["MLFLOW_TRACKING_URI"]
    source = mlflow.MlflowClient(uri, uri).get_model_version(NAME, "1").source
    model = Path(mlflow.artifacts.download_artifacts(source, dst_path=tmp_path, tracking_uri=uri))
    (wheel,) = (line for line in (model / "requirements.txt").read_text().split() if ".whl" in line)
    options = "--no-deps", "--no-index", "--ignore-installed", "--quiet"
    subprocess.check_call([python, "-m", "pip", "install", *options, model / wheel])
    launcher = python.with_name("uvicorn")
    launcher.write_text(f'#!/bin/sh\nexec "{python}" -m uvicorn "$@"\n')
    launcher.chmod(0o755)
    path = {"PATH": f"{python.parent}:/usr/bin:/bin", "MLFLOW_DISABLE_TELEMETRY": "true"}
    path["MLFLOW_ALLOW_PICKLE_DESERIALIZATION"] = "false"
    serve = "models", "serve", "-m", CHAMPION, "--env-manager=local", "-p", (port := free_port())
    start(port, python, "-m", "mlflow", *serve, env=os.environ | path, cwd=tmp_path)
    check_serves_what_fill_makes(port, clip, tmp_path)


def test_a_bucket_of_clips_is_filled_by_the_champion(promoted, s3, sample, clip, tmp_path):
    for name in "test-00", "val-00":
        s3.upload_file(str(clip[1]), BUCKET, f"keyframes/{name}.txt")
    places = [f"s3://{BUCKET}/{one}" for one in ("data/training/image_02", "keyframes", "filled")]
    report = api.fill_all(*places, model=CHAMPION, workdir=tmp_path)
    assert (report.model, report.filled, report.failed) == (f"models:/{NAME}/1", 2, {})
    api.fill(*clip, tmp_path / "out.txt", model=CHAMPION)
    stored = s3.get_object(Bucket=BUCKET, Key="filled/test-00.txt")["Body"].read()
    assert stored == (tmp_path / "out.txt").read_bytes()


@pytest.mark.parametrize("round", range(2))
def test_processes_that_race_to_promote_leave_the_best_as_champion(attempt, round):
    context, settings = multiprocessing.get_context("fork"), {"promote": True}
    settings["registry"] = {"name": f"race-{round}"}
    gated = context.Barrier(3, timeout=200)
    runs = [
        context.Process(target=attempt, args=(f"{off}", settings, gated.wait), kwargs={"off": off})
        for off in ((0, 1, 2), (2, 1, 0))[round]
    ]
    for run in runs:
        run.start()
    assert [run.join() or run.exitcode for run in runs] == [0, 0, 0]
    uri = os.environ["MLFLOW_TRACKING_URI"]
    champion = mlflow.MlflowClient(uri, uri).get_model_version_by_alias(
        f"race-{round}-sample", "champion"
    )
    assert champion.tags["code.hash"] == "0"

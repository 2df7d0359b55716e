"""One run, broken in every way in turn, ends as an unbroken one does."""

import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from mlflow import MlflowClient

import masktween
from tests.integration.servers import BUCKET, Relay, upload

pytestmark = [pytest.mark.integration, pytest.mark.lengthy]
BRIEF = "--set=backbone.epoch_samples=16", "--set=transformer.epoch_samples=16"


def command(*arguments, env, on_line=lambda _: None, **options):
    """Its exit status, and all that it said."""
    with subprocess.Popen(
        [sys.executable, "-m", "masktween", *map(str, arguments)],
        env=env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        **options,
    ) as process:
        said = "".join(on_line(line) or line for line in process.stdout)
    assert "Traceback" not in said
    return process.returncode, said


def test_a_run_that_is_broken_again_and_again_ends_as_an_unbroken_one(
    environment, s3, sample, tmp_path
):
    storage, tracking = (
        Relay(s3.meta.endpoint_url),
        Relay(uri := environment["MLFLOW_TRACKING_URI"]),
    )
    env = environment | {
        "AWS_ENDPOINT_URL": storage.address,
        "MLFLOW_TRACKING_URI": tracking.address,
    }
    run = "run", "--data", upload(s3, sample / "video", "data"), "--set=promote=true", *BRIEF
    broken = *run, "--workdir", tmp_path, f"--set=training.checkpoints=s3://{BUCKET}/checkpoints"
    client, name = MlflowClient(uri, uri), "masktween-refiner-sample"

    def killed(at):
        sabotage = {"KILL_AT": at, "PYTHONPATH": str(Path(__file__).with_name("sabotage"))}
        status, said = command(*broken, env=env | sabotage)
        assert status == -signal.SIGKILL, said
        assert not any(model.aliases for model in client.search_registered_models())
        return said

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    def outages(line):
        if line.startswith("transformer training"):
            storage.is_down = True
            threading.Timer(3, setattr, (storage, "is_down", False)).start()
        tracking.is_down |= line.startswith("evaluate")

    second_checkpoint = r"2 (PUT \S*\.checkpoint|POST \S*\.checkpoint\?uploads) "
    killed("9 masktween/data/")  # amid the download
    killed(r"2 preprocess/index/.*counts\.json")
    killed(r"2 validate/.*report\.html")
    killed(r"2 merged/.*index\.json")
    killed(second_checkpoint)
    status, said = command(*broken, env=env, preexec_fn=fill_the_disk)
    assert (status, "resuming after epoch 1" in said, "File too large" in said) == (2, True, True)
    assert "backbone    resuming after epoch 2" in killed(second_checkpoint)
    (saved,) = s3.list_objects_v2(Bucket=BUCKET, Prefix="checkpoints/")["Contents"]
    s3.put_object(Bucket=BUCKET, Key=saved["Key"], Body=b"corrupt" * 99)
    status, said = command(*broken, env=env, on_line=outages)
    assert (status, "is damaged" in said, "cannot reach MLflow" in said) == (2, True, True)
    assert storage.refused
    tracking.is_down = False
    for old in tmp_path.glob("pipeline/*/evaluate"):
        shutil.rmtree(old)
    killed(r"2 evaluate/.*report\.html")
    killed("2 gate/.*verdict")
    killed("1 PUT .*weights.safetensors")
    killed("1 POST .*registered-models/alias")  # which leaves its lock behind
    status, said = command(*broken, env=env)
    assert (status, "epoch" in said) == (0, False), said

    assert (
        command(*run, "--workdir", tmp_path / "new", "--set=registry.name=whole", env=env)[0] == 0
    )
    (version,) = client.search_model_versions(f"name = '{name}'")
    assert version.tags["verdict"] == "promoted"
    whole = client.get_model_version_by_alias("whole-sample", "champion")
    assert version.tags["weights.hash"] == whole.tags["weights.hash"]


def test_no_change_hits_a_stale_cache_and_old_artifacts_can_go(sample, tmp_path):

    shutil.copytree(sample / "video", data := tmp_path / "data")
    shutil.copytree(Path(masktween.__file__).parent, code := tmp_path / "code" / "masktween")
    env, workdir = os.environ | {"PYTHONPATH": str(code.parent)}, tmp_path / "runs"
    run = "run", "--data", data, "--workdir", workdir, "--recipe=b1", "--set=size=tiny"

    def steps_run(*more):
        status, said = command(*run, "--set=backbone.epochs=1", BRIEF[0], *more, env=env)
        assert status == 3, said
        done = set(re.findall(r"^(\w+) +done", said, re.MULTILINE)) - {"fetch", "gate", "register"}
        return done, int(re.search(r"version (\d+) was refused", said)[1])

    everything = {"preprocess", "validate", "merge", "backbone", "evaluate"}
    assert steps_run() == (everything, 1)
    assert steps_run() == (set(), 1)
    assert steps_run("--set=backbone.learning_rate=1e-3") == ({"backbone", "evaluate"}, 2)
    (labels := data / "instances_txt" / "train-00.txt").write_text(labels.read_text() + "\n")
    assert steps_run() == (everything, 3)
    (code / "errors.py").write_text((code / "errors.py").read_text() + "\n")
    assert steps_run() == (everything, 4)
    for old in workdir.glob("pipeline/*/train/model/weights.safetensors"):
        shutil.rmtree(old.parents[1])
    assert steps_run() == ({"backbone", "evaluate"}, 4)

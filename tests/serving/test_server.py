"""`masktween serve`, as a process of its own on a registry of two real models."""

import shutil
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from masktween import api
from masktween.datasets.loading import read_clip
from masktween.models.tween.settings import SHIPPED
from masktween.registry.client import Registry
from masktween.registry.messages import request_of
from masktween.registry.succession import crown, exclusive
from masktween.serving.server import MAX_BYTES
from tests.making import line, mask, write_frames

NAME = "masktween-refiner"


@pytest.fixture(scope="module")
def workdir(speck, tmp_path_factory):
    folder = tmp_path_factory.mktemp("registry")
    with Registry.opened(folder) as registry:
        registry.client.create_registered_model(NAME)
        for model in speck, SHIPPED:
            run = registry.client.create_run(registry.experiment())
            registry.client.log_artifacts(run.info.run_id, str(model), "model/artifacts/model")
            source, tags = f"{run.info.artifact_uri}/model", {"verdict": "promoted"}
            crown(
                registry, registry.client.create_model_version(NAME, source, run.info.run_id, tags)
            )
    return folder


@pytest.fixture(scope="module")
def address(workdir):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    given = "serve", "--workdir", workdir, "--port", str(port), "--poll", "0.2"
    with subprocess.Popen([sys.executable, "-m", "masktween", *given]) as server:
        while server.poll() is None:
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", port)):
                    break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
        server.terminate()


@pytest.fixture
def asked(tmp_path):
    frames = write_frames(tmp_path / "frames", range(3))
    (tmp_path / "keys.txt").write_text(line(mask(0)) + line(mask(2, x=14)))
    images = {int(path.stem): path.read_bytes() for path in frames.iterdir()}
    boxes = {(1, "1001"): mask(1, x=12).rle.box()}
    (tmp_path / "boxes.csv").write_text("frame,id,x,y,w,h\n1,1001,12,10,12,8\n")
    return request_of(images, read_clip(tmp_path / "keys.txt"), boxes).model_dump()


def post(address, request=None, **options):
    session = requests.Session()
    session.trust_env = False
    return session.post(f"{address}/invocations", json=request and {"inputs": [request]}, **options)


def test_served_masks_are_those_of_fill(address, asked, tmp_path, tween):
    ((served,),) = (one["masks"] for one in post(address, asked).json()["predictions"])
    given = tmp_path / "frames", tmp_path / "keys.txt", tmp_path / "out.txt"
    (own,) = api.fill(*given, boxes=tmp_path / "boxes.csv", model=tween).filled
    assert (served["counts"], served["model"], served["version"]) == (
        own.rle.counts,
        own.origin,
        "2",
    )
    assert (served["frame"], served["id"], served["category"]) == (1, "1001", "car")


@pytest.mark.parametrize(
    ("part", "change", "cause"),
    [
        ("frames", {"image": "/etc/hostname"}, "frames[0]: its image is not base64"),
        ("frames", {"image": "abcd"}, "cannot read the image"),
        ("keyframes", {"counts": "44"}, "keyframes[0]: the mask is broken"),
        ("keyframes", {"height": 10**6, "width": 10**6}, "80,000,000 pixels"),
        ("boxes", {"w": 0}, "inputs.0.boxes.0.w"),
    ],
)
def test_a_bad_request_gets_its_cause_and_no_echo(address, asked, part, change, cause):
    asked[part][0] |= change
    answer = post(address, asked)
    assert (answer.status_code, len(answer.content) < 300) == (400, True)
    assert cause in answer.json()["message"]


def test_an_oversized_request_is_refused(address, asked):
    assert post(address, data=b" " * (MAX_BYTES + 1)).status_code == 413
    asked["frames"] = [{"frame": frame, "image": ""} for frame in range(20_002)]
    asked["keyframes"][1]["frame"] = 20_001
    assert "20,001 masks are past the limit" in post(address, asked).json()["message"]


def test_a_lost_registry_and_then_a_rollback_fail_no_request(address, asked, workdir):
    def client(_):
        versions = []
        while "1" not in versions and len(versions) < 3000:
            (answer,) = post(address, asked).json()["predictions"]
            versions.append(answer["masks"][0]["version"])
        return list(dict.fromkeys(versions))

    with ThreadPoolExecutor(3) as pool:
        seen = pool.map(client, range(3))
        shutil.move(workdir / "mlflow.db", workdir / "away.db")
        time.sleep(0.6)
        shutil.move(workdir / "away.db", workdir / "mlflow.db")
        assert api.rollback(workdir=workdir) == ("2", "1")
        assert list(seen) == [["2", "1"]] * 3


def test_only_one_at_a_time_holds_a_models_lock_and_a_dead_holders_lapses(workdir):
    inside, met = threading.Semaphore(1), []

    def take_turn(_):
        with Registry.opened(workdir) as registry, exclusive(registry, NAME):
            met.append(not inside.acquire(blocking=False))
            time.sleep(0.1)
            inside.release()

    with Registry.opened(workdir) as registry:
        registry.client.set_registered_model_tag(NAME, "lock.dead", str(time.time() - 121))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(take_turn, range(4)))
    assert met == [False] * 4

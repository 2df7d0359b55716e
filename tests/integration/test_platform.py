"""From data on S3 to a served champion, on MLflow with PostgreSQL, configured as in `infra/`."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time

import boto3
import pytest
import requests

from masktween import api
from masktween.datasets.loading import read_clip
from masktween.registry.messages import request_of
from masktween.storage import files_under
from tests.integration.servers import free_port, manifests

pytestmark = pytest.mark.integration
BUCKET = "masktween"


@pytest.fixture(scope="module")
def postgres(programs, start):
    """It refuses to run as root."""
    port, user = free_port(), {"user": "nobody"} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, **user)
        made = programs / "initdb", "--username=mlflow", "--auth=trust", "--no-sync", folder
        subprocess.check_call(made, stdout=subprocess.DEVNULL, cwd="/", **user)
        listening = "-h", "127.0.0.1", "-p", port, "-k", "", "-F"
        start(port, programs / "postgres", "-D", folder, *listening, cwd="/", **user)
        create = [programs / "createdb", "-h", "127.0.0.1", "-p", str(port), "-Umlflow", "mlflow"]
        assert any(not subprocess.call(create) or time.sleep(0.3) for _ in range(30))
        yield f"127.0.0.1:{port}"


@pytest.fixture(scope="module")
def s3(programs, start, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("s3"), free_port()
    keys = [{"accessKey": "test", "secretKey": "test"}]
    identity = {"name": "test", "actions": ["Admin", "Read", "Write", "List"], "credentials": keys}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    ports = [f"-{name}.port={free_port()}" for name in ("master", "volume", "filer")]
    options = f"-s3 -s3.port={port} -s3.port.iceberg=0 -s3.config=s3.json -ip=127.0.0.1 "
    options += "-ip.bind=127.0.0.1 -master.volumeSizeLimitMB=256 -volume.max=100 "
    options += "-master.telemetry=false -dir=."
    start(port, programs / "weed", "server", *ports, *options.split(), cwd=folder)
    client = boto3.client("s3", endpoint_url=f"http://127.0.0.1:{port}", region_name="us-east-1")
    client.create_bucket(Bucket=BUCKET)
    return client


@pytest.fixture(scope="module")
def environment(programs, start, postgres, s3, tmp_path_factory):
    """That of a pipeline's pod."""
    objects, port = (
        {
            (o["kind"], o["metadata"]["namespace"]): o
            for o in manifests(programs)
            if "namespace" in o["metadata"]
        },
        free_port(),
    )
    (container,) = objects["Deployment", "mlflow"]["spec"]["template"]["spec"]["containers"]
    command = [
        word.replace("0.0.0.0", "127.0.0.1").replace("5000", str(port))
        for word in container["command"]
    ]
    settings = {
        k: v.replace("@postgres/", f"@{postgres}/")
        for k, v in objects["ConfigMap", "mlflow"]["data"].items()
    }
    common = os.environ | {"AWS_ENDPOINT_URL": s3.meta.endpoint_url, "NO_PROXY": "127.0.0.1"}
    start(
        port,
        sys.executable,
        "-m",
        *command,
        env=common | settings,
        cwd=tmp_path_factory.mktemp("mlflow"),
    )
    cache = str(tmp_path_factory.mktemp("cache"))
    return common | {"MLFLOW_TRACKING_URI": f"http://127.0.0.1:{port}", "XDG_CACHE_HOME": cache}


def test_data_on_s3_becomes_a_champion_that_is_served(
    environment, s3, start, sample, tmp_path, monkeypatch
):
    for path in files_under(sample / "video"):
        s3.upload_file(str(path), BUCKET, f"data/{path.relative_to(sample / 'video')}")
    brief = "promote=true", "backbone.epoch_samples=16", "transformer.epoch_samples=16"
    run = (
        "run",
        "--data",
        f"s3://{BUCKET}/data",
        "--workdir",
        tmp_path,
        *(f"--set={one}" for one in brief),
    )
    said = subprocess.check_output(
        [sys.executable, "-m", "masktween", *run], env=environment, text=True
    )
    assert "masktween-refiner-sample version 1 was promoted" in said
    stored = s3.list_objects_v2(Bucket=BUCKET, Prefix="mlflow/")["Contents"]
    assert any(one["Key"].endswith("weights.safetensors") for one in stored)

    model, port = "models:/masktween-refiner-sample@champion", free_port()
    start(port, sys.executable, "-m", "masktween", "serve", model, "--port", port, env=environment)
    frames, keys = (
        sample / "video" / "training" / "image_02" / "test-00",
        sample / "demo" / "keyframes.txt",
    )
    request = request_of({int(p.stem): p.read_bytes() for p in frames.iterdir()}, read_clip(keys))
    monkeypatch.setattr(os, "environ", environment)
    answer = requests.post(
        f"http://127.0.0.1:{port}/invocations", json={"inputs": [request.model_dump()]}
    )
    filled = api.fill(frames, keys, tmp_path / "out.txt", model=model).filled
    assert len(filled) > 30
    served = answer.json()["predictions"][0]["masks"]
    assert [(m["frame"], m["id"], m["counts"]) for m in served] == [
        (*m.key, m.rle.counts) for m in filled
    ]

"""Real servers on loopback, from conda-forge."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import boto3
import pytest

from tests.integration.servers import BUCKET, free_port, manifests, stop

collect_ignore = ["sabotage"]
PACKAGES = "etcd kubernetes-client kubernetes-server opentofu postgresql=17 seaweedfs"


@pytest.fixture(scope="session")
def programs():
    """In a folder that any user can read, as PostgreSQL may have to run as another."""
    assert shutil.which("micromamba"), "the integration tests install servers with micromamba"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        options = "-qy", "-p", f"{folder}/env", "--override-channels", "--channel=conda-forge"
        subprocess.check_call(["micromamba", "create", *options, *PACKAGES.split()])
        yield Path(folder, "env", "bin")


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    """Start a server, and wait until it listens on `port`. It ends with the module."""
    logs = tmp_path_factory.mktemp("logs")
    with ExitStack() as stack:

        def run(port, *command, **options):
            log = stack.enter_context((logs / f"{port}.log").open("a"))
            server = subprocess.Popen(
                list(map(str, command)), stdout=log, stderr=log, start_new_session=True, **options
            )
            stack.callback(stop, server)
            for _ in range(1200):
                assert server.poll() is None, Path(log.name).read_text()[-3000:]
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        return server
                time.sleep(0.1)
            raise TimeoutError(command)

        yield run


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

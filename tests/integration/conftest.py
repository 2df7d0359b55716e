"""Real servers on loopback, from conda-forge."""

import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.integration.servers import stop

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

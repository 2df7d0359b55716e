"""Ports for servers, stopping them, and the manifests that describe them."""

import os
import select
import signal
import socket
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

import yaml

from masktween.storage import files_under

INFRA = Path(__file__).parents[2] / "infra"
BUCKET = "masktween"
_PORTS = iter(range(15_000 + os.getpid() % 4000, 22_000))


def is_taken(port):
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return True
    return False


def free_port():
    """With the one 10,000 above free as well, where SeaweedFS listens for gRPC."""
    return next(port for port in _PORTS if not any(map(is_taken, (port, port + 10_000))))


def stop(server):
    if server.poll() is None:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def manifests(programs):
    built = subprocess.check_output([programs / "kubectl", "kustomize", INFRA / "kubernetes"])
    return list(yaml.safe_load_all(built))


def upload(s3, folder, prefix):
    for path in files_under(folder):
        s3.upload_file(str(path), BUCKET, f"{prefix}/{path.relative_to(folder)}")
    return f"s3://{BUCKET}/{prefix}"


class Relay:
    """Stands before a server, and hangs up on its clients while it `is_down`."""

    def __init__(self, address):
        self.is_down, self.refused = False, 0
        self._server = "127.0.0.1", int(address.rpartition(":")[2])
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        while True:
            client = self._listener.accept()[0]
            threading.Thread(target=self._pass_on, args=(client,), daemon=True).start()

    def _pass_on(self, client):
        with client, socket.create_connection(self._server) as server, suppress(OSError):
            while True:
                source = select.select([client, server], [], [])[0][0]
                self.refused += self.is_down
                if self.is_down or not (chunk := source.recv(1 << 16)):
                    return
                (server if source is client else client).sendall(chunk)

"""Ports for servers, stopping them, and the manifests that describe them."""

import os
import signal
import socket
import subprocess
from pathlib import Path

import yaml

INFRA = Path(__file__).parents[2] / "infra"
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

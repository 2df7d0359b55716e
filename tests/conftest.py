import json
import logging
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from hypothesis import settings

from masktween import api
from masktween.cli import main
from masktween.datasets.source import Source
from masktween.recipes import resolve
from masktween.steps.merge import merge
from masktween.steps.preprocess import preprocess
from tests.making import SPECK
from tests.oracles import attempt  # noqa: F401 (a fixture)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# No test may reach the developer's own MLflow server or AWS account.
for name in [
    name for name in os.environ if name.startswith(("MLFLOW_TRACKING", "AWS_", "MASKTWEEN_WEB"))
]:
    del os.environ[name]
os.environ.update(
    AWS_ACCESS_KEY_ID="test", AWS_SECRET_ACCESS_KEY="test", AWS_EC2_METADATA_DISABLED="true"
)


@pytest.fixture(scope="session")
def reference():
    """A folder with `referee.py` and `data/`, which are not ours to distribute."""
    if not os.environ.get("MASKTWEEN_REFERENCE"):
        pytest.skip("MASKTWEEN_REFERENCE is not set")
    return Path(os.environ["MASKTWEEN_REFERENCE"]).resolve()


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    return api.sample(tmp_path_factory.mktemp("sample"))


@pytest.fixture(scope="session")
def sample_index(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    preprocess([Source.resolve(str(sample / "video"))], folder / "video")
    merge(folder / "video", Source.resolve(str(sample / "cityscapes")), folder / "merged")
    return folder / "merged"


@pytest.fixture(scope="session")
def speck(sample_index, tmp_path_factory):
    """A model folder from both stages, too briefly trained to be any good."""
    from masktween.steps.train import train

    folder, recipe = tmp_path_factory.mktemp("speck"), resolve(SPECK)
    train(recipe, "backbone", sample_index, None, folder / "backbone", folder)
    train(recipe, "transformer", sample_index, folder / "backbone", folder / "transformer", folder)
    return folder / "transformer"


@pytest.fixture(scope="session")
def tween():
    return api.load_model()


@pytest.fixture
def command(capsys, monkeypatch):
    """Run `masktween` in this process: its exit status, output and error output."""
    monkeypatch.setattr(logging.getLogger("masktween"), "handlers", [])

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return ended.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def webhook(monkeypatch):
    """What has been posted to it."""
    posts = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            posts.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("MASKTWEEN_WEBHOOK", f"http://127.0.0.1:{server.server_port}/hunter2")
        yield posts
        server.shutdown()

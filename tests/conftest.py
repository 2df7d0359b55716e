import logging
import os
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

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# No test may reach the developer's own MLflow server or AWS account.
for name in [name for name in os.environ if name.startswith(("MLFLOW_TRACKING", "AWS_"))]:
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

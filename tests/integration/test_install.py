"""From a wheel and from git, in a clean environment outside the checkout. Both are of HEAD."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = [pytest.mark.integration, pytest.mark.lengthy]
ROOT = Path(__file__).parents[2]
OFFLINE = """
import sys
from importlib.util import find_spec

assert not any(map(find_spec, ("kfp", "dvc", "mlflow")))
sys.addaudithook(lambda event, _: event.startswith("socket.") and sys.exit("it went online"))
from masktween.cli import main
main()
"""


def test_it_fills_with_no_extra_and_promotes_with_the_platforms(sample, tmp_path):
    def output(*command):
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    output(sys.executable, "-m", "venv", "env")
    python = tmp_path / "env" / "bin" / "python"
    repository = "git+" + ROOT.as_uri().replace("://", "://localhost")  # older pips want a host
    output(python, "-m", "pip", "wheel", "--quiet", "--no-deps", repository)
    sources = next(tmp_path.glob("*.whl")).as_uri(), repository

    def install(extra, source):
        output(python, "-m", "pip", "uninstall", "--quiet", "--yes", "masktween")
        output(python, "-m", "pip", "install", "--quiet", f"masktween{extra} @ {source}")

    clip = sample / "video" / "training" / "image_02" / "test-00"
    for source in sources:
        install("", source)
        given = clip, "--masks", sample / "demo" / "keyframes.txt", "--out", "filled.txt"
        assert "masks with tween/" in output(python, "-c", OFFLINE, "fill", *given)
    for source in sources:  # the second finds the first's work, as the code is the same
        install("[platform]", source)
        assert "version 1 was promoted" in output(python.with_name("masktween"), "run")

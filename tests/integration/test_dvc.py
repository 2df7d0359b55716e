"""`dvc repro` in a fresh copy of the repository, and sharing its results through S3."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.integration.servers import BUCKET

pytestmark = [pytest.mark.integration, pytest.mark.lengthy]
ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    for name in "Makefile", "data.dvc", "dvc.yaml", "params.yaml", ".gitignore", ".dvc/config":
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    params = folder / "params.yaml"
    params.write_text(
        re.sub(r"(backbone|transformer): {}", r"\1: {epoch_samples: 32}", params.read_text())
    )
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    (folder / ".venv").symlink_to(sys.prefix)
    return folder


def run(clone, *command):
    path = f"{clone / '.venv' / 'bin'}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command, cwd=clone, env=os.environ | {"PATH": path}, text=True, capture_output=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def stages_run(clone, *command):
    return re.findall(r"^> masktween stage (\w+)", run(clone, *command), re.MULTILINE)


def read(path):
    return json.loads(path.read_text())


def test_dvc_agrees_with_the_dag_and_repeats_only_what_changed(clone, s3, tmp_path, monkeypatch):
    assert len(stages_run(clone, "make", "--old-file=.venv/.ready", "repro")) == 9
    assert (clone / "data.dvc").read_text() == (ROOT / "data.dvc").read_text()
    assert read(clone / "outputs" / "outcome.json")["status"] == "promoted"
    assert "val.candidate.all.J" in run(clone, "dvc", "metrics", "show")
    assert "holdout_loss" in run(clone, "dvc", "plots", "show", "--json")

    brief = "--set=backbone.epoch_samples=32", "--set=transformer.epoch_samples=32"
    run(clone, "dvc", "remote", "add", "--default", "shared", f"s3://{BUCKET}/dvc")
    run(clone, "dvc", "remote", "modify", "shared", "endpointurl", s3.meta.endpoint_url)
    run(clone, "dvc", "push")
    run(clone, "git", "add", "--all", ":!.venv")
    run(clone, "git", "-c", "user.name=Test", "-c", "user.email=", "commit", "--message=Train")
    run(clone, "git", "tag", "trained")
    run(clone, "git", "clone", "--quiet", ".", other := tmp_path / "other")
    (other / ".venv").symlink_to(sys.prefix)
    run(other, "dvc", "pull")
    assert stages_run(other, "dvc", "repro") == ["fetch", "gate", "register"]
    assert stages_run(other, "dvc", "repro", "--force", "--single-item", "evaluate") == ["evaluate"]
    metrics = Path("outputs", "evaluation", "metrics.json")
    assert read(other / metrics) == read(clone / metrics)

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    revision = f"dvc+{clone.as_uri()}@trained#data"
    data = f"--data={revision}/video", f"--cityscapes={revision}/cityscapes"
    run(clone, "masktween", "run", "--workdir", "dag", *data, *brief)
    commit = run(clone, "git", "rev-parse", "HEAD").strip()
    lineage = run(clone, "masktween", "lineage", "--workdir", "dag")
    assert f"@{commit}#data/video" in lineage
    (verdict,) = clone.glob("dag/pipeline/*/gate/verdict")
    assert read(verdict) == read(clone / "outputs" / "verdict.json")

    assert stages_run(clone, "dvc", "repro") == ["fetch", "gate", "register"]
    assert not read(clone / "outputs" / "outcome.json")["is_new"]

    params = clone / "params.yaml"
    params.write_text(
        params.read_text().replace(
            "transformer: {epoch_samples: 32}", "transformer: {epoch_samples: 8}"
        )
    )
    changed = stages_run(clone, "dvc", "repro")
    assert changed == ["fetch", "transformer", "evaluate", "gate", "register"]
    assert read(clone / "outputs" / "outcome.json")["status"] == "refused"

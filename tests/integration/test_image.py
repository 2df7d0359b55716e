"""The CPU image, built by buildah on a base from debootstrap, since neither needs a registry."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from masktween.pipelines import local
from masktween.pipelines.cluster import Cluster
from masktween.pipelines.fill import filling_pipeline
from masktween.pipelines.study import study_pipeline
from masktween.pipelines.train import training_pipeline
from masktween.recipes import resolve, studied
from masktween.steps.batch.records import Batch
from tests.making import SPECK

pytestmark = [pytest.mark.integration, pytest.mark.lengthy]
ROOT = Path(__file__).parents[2]
CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"


def output(*command, **options):
    return subprocess.check_output(list(map(str, command)), text=True, **options).strip()


@pytest.fixture(scope="module")
def inside(reference, tmp_path_factory):
    """The start of a command that runs in the image, and a folder that it shares."""
    if os.geteuid():
        pytest.skip("debootstrap needs root")
    assert shutil.which("buildah"), "apt-get install buildah debootstrap"
    folder = tmp_path_factory.mktemp("image")
    buildah = "buildah", "--storage-driver=vfs", f"--root={folder}/store", f"--runroot={folder}/run"
    packages = "--include=python3,python3-venv,ca-certificates"
    output("debootstrap", "--variant=minbase", packages, "bookworm", folder / "rootfs")
    output(*buildah, "add", empty := output(*buildah, "from", "scratch"), folder / "rootfs", "/")
    output(*buildah, "commit", "--quiet", "--rm", empty, "localhost/base")

    files = output("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    (context := folder / "context").mkdir()
    output("cp", "--parents", "--no-dereference", *files.split("\n"), context, cwd=ROOT)
    shutil.copy(next(reference.glob("wheels/pytorch3d-*.whl")), context / "infra" / "wheels")
    # torch comes from this machine's disk, if its pip knows of an index there.
    indexes = re.findall(r"file://([^\s']+)", output(sys.executable, "-m", "pip", "config", "list"))
    source = " ".join(f"--extra-index-url=file://{index}" for index in indexes)
    mounts = [f"--volume={p}:{p}:ro" for p in (CERTIFICATES, *(Path(i).parent for i in indexes))]
    arguments = "BASE=localhost/base", "PYTORCH3D=given", f"TORCH_SOURCE={source}"
    build = "bud", "--isolation=chroot", "--pull-never", "-f", "infra/Dockerfile", "-t", "masktween"
    output(
        *buildah, *build, *mounts, *(f"--build-arg={one}" for one in arguments), ".", cwd=context
    )

    (shared := folder / "shared").mkdir()
    container = output(*buildah, "from", "--pull-never", "localhost/masktween")
    options = "--isolation=chroot", "--env=PIP_NO_INDEX=1", f"--volume={shared}:{shared}"
    yield [*buildah, "run", *options, container, "--"], shared
    shutil.rmtree(folder)


def test_the_image_is_not_root_and_has_the_locked_versions_and_pytorch3d(inside):
    start, _ = inside
    assert output(*start, "id", "-u") == "10001"
    installed = set(output(*start, "pip", "freeze").lower().replace("_", "-").split("\n"))
    locked = {line.split()[0] for line in (ROOT / "requirements.lock").read_text().splitlines()}
    others = {
        re.split("[ =]", one)[0]
        for one in {o.replace(".", "-") for o in installed}
        - {one.replace(".", "-") for one in locked}
    }
    assert others == {"masktween", "pytorch3d"}


def test_every_compiled_component_runs_inside_it(inside, sample, monkeypatch, capfd):
    start, shared = inside
    ran, video = set(), shutil.copytree(sample / "video", shared / "video")

    def contained(command, _):
        ran.add(command[-1])
        output("chmod", "-R", "a+rwX", shared)
        return [*start, *command]

    monkeypatch.setattr(local, "_with_interpreter", contained)
    cluster = Cluster(resolve({"cluster": {"gpus": 0, "retries": 0}}).settings.cluster)
    (shared / "keys").mkdir()
    shutil.copy(sample / "demo" / "keyframes.txt", shared / "keys" / "test-00.txt")
    places = {
        "frames": video / "training" / "image_02",
        "masks": shared / "keys",
        "out": shared / "out",
    }
    batch = Batch(**{name: str(path) for name, path in places.items()}, model="default")
    brief = {"size": "tiny", "backbone": SPECK["backbone"]}
    for dag, given in (
        (training_pipeline(cluster, resolve(SPECK)), {"data": [str(video)]}),
        (study_pipeline(cluster, studied("thesis", ["b1"], 1, brief)), {"data": [str(video)]}),
        (filling_pipeline(cluster), {"batch": batch.model_dump_json()}),
    ):
        local.run_locally(cluster.watched(dag), shared / "runs", **given)
    files = (ROOT / "components").glob("*.py")
    assert ran == {
        name for f in files for name in re.findall(r"@component\ndef (\w+)", f.read_text())
    }
    assert "nearest neighbours by pytorch3d" in capfd.readouterr().err
    assert (shared / "out" / "test-00.txt").is_file()

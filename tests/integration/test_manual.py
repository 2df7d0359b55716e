"""The manual's commands, page by page, in a copy of the checkout."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest

from masktween import api
from masktween.formats.frames import Frames
from masktween.registry.client import Registry
from masktween.registry.succession import crown
from tests.integration.servers import free_port
from tests.making import write_video
from tests.manual import PAGES, ROOT, commands

pytestmark = [pytest.mark.integration, pytest.mark.lengthy]
ELSEWHERE = [
    r"^(tofu|kubectl|masktween submit|make images)|dvc\+https",  # a cluster, or a server of yours
    r"kitti_mots|ytvis|benchmarks|make bench",  # data that is not ours to give, or an idle machine
    r"^pip install|^make test",  # test_install.py, and the tests themselves
    r"CUDA=no",  # PyTorch's own index
]


@pytest.fixture(scope="module")
def checkout(sample, tmp_path_factory):
    root = tmp_path_factory.mktemp("manual") / "clone"
    for name in subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, root / name, follow_symlinks=False)
    subprocess.run(["git", "init", "--quiet"], cwd=root, check=True)
    (root / ".venv").symlink_to(sys.prefix)
    lay_out_a_users_files(root, sample)
    return root


def lay_out_a_users_files(root, sample):
    frames = Frames.open(sample / "video" / "training" / "image_02" / "test-00")
    write_video(root / "clip.mp4", [frames[number] for number in frames.numbers])
    keyframes, truth = sample / "demo/keyframes.txt", sample / "video/instances_txt/test-00.txt"
    for name in "export.zip", "keyframes.xml":
        api.convert(keyframes, root / name)
    api.convert(truth, root / "truth.xml")
    api.fill(root / "clip.mp4", root / "export.zip", root / "export2.zip")
    shutil.copy(sample / "demo" / "boxes.csv", root)
    for folder, names in {
        "frames": ["clip.mp4"],
        "masks": ["export.zip"],
        "boxes": ["boxes.csv"],
        "our-clips": ["clip.mp4", "truth.xml"],
        "footage": ["clip.mp4", "truth.xml"],
    }.items():
        (root / folder).mkdir()
        for name in names:
            shutil.copy(root / name, (root / folder / name).with_stem("clip"))


def crown_a_successor(workdir):
    with Registry.opened(workdir) as registry:
        name = "masktween-refiner"
        crown(registry, registry.client.copy_model_version(f"models:/{name}@champion", name))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_commands_run(page, checkout):
    """The README comes first, and leaves the champion that the others use."""
    path = f"{checkout}/.venv/bin:{os.environ['PATH']}"
    where = {"cwd": checkout, "env": os.environ | {"PATH": path, "MAKEFLAGS": "READY="}}
    port = str(free_port())
    with ExitStack() as servers:
        for language, text in commands(page):
            if re.search("|".join(ELSEWHERE), text := text.replace("8080", port)):
                continue
            if text.startswith("masktween rollback"):
                crown_a_successor(checkout / "runs")
            if text.startswith("masktween serve"):
                server = subprocess.Popen(["bash", "-c", f"exec {text}"], **where)
                servers.callback(servers.enter_context(server).terminate)
                text = (
                    f"curl --retry 60 --retry-delay 1 --retry-connrefused localhost:{port}/health"
                )
            program = sys.executable if language == "python" else "bash"
            status = subprocess.run([program, "-c", text], check=False, **where).returncode
            assert status in ((0, 3) if text.startswith("masktween run") else (0,)), text

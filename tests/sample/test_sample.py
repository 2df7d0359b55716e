import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from numpy._core._multiarray_umath import __cpu_dispatch__

from masktween import api
from masktween.errors import InputError
from masktween.storage import digest, files_under


def test_data_dvc_pins_these_bytes(sample):
    entries = sorted(
        (path.relative_to(sample).as_posix(), hashlib.md5(path.read_bytes()).hexdigest())
        for path in files_under(sample)
    )
    listing = json.dumps([{"md5": md5, "relpath": name} for name, md5 in entries])
    (pinned,) = yaml.safe_load((Path(__file__).parents[2] / "data.dvc").read_text())["outs"]
    assert pinned["md5"] == hashlib.md5(listing.encode()).hexdigest() + ".dir"


def test_a_cpu_without_vector_instructions_gives_the_same_bytes(sample, tmp_path):
    plain = os.environ | {"NPY_DISABLE_CPU_FEATURES": " ".join(__cpu_dispatch__)}
    subprocess.run(
        [sys.executable, "-m", "masktween", "sample", "--out", tmp_path], env=plain, check=True
    )
    assert digest(tmp_path) == digest(sample)


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "labels.txt").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        api.sample(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["labels.txt"]

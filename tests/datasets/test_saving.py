"""An output is whole, and destroys nothing."""

import errno
import os
import shutil
import signal
from itertools import count
from pathlib import Path

import pytest

from masktween import InputError, fill, storage
from masktween.datasets.loading import read_clip
from masktween.storage import files
from tests.making import line, mask


def run(demo, name, keys="keys.txt"):
    return fill(demo / "frames", demo / keys, demo / name, model="interpolate")


def state(path):
    return [(one.frame, one.origin, one.rle) for one in read_clip(path).masks]


@pytest.mark.parametrize("name", ["out.txt", "out"])
@pytest.mark.parametrize("fault", ["killed", "disk full"])
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fault_at_any_step_leaves_the_old_output_or_the_new_with_its_provenance(
    demo, name, fault
):
    (demo / "other.txt").write_text(line(mask(0)) + line(mask(3, x=40)))
    run(demo, name, "other.txt")
    new, found = state(demo / name), set()
    for step in range(200):
        run(demo, name)
        old = state(demo / name)
        if not (child := os.fork()):
            try:
                fail_at(step, fault)
                run(demo, name, "other.txt")
                os._exit(0)
            finally:
                os._exit(1)
        is_done = os.waitpid(child, 0)[1] == 0
        found.add([old, new].index(state(demo / name)))
        if is_done:
            break
    assert found == {0, 1}
    assert is_done
    assert step > 8


def fail_at(step, fault):
    """Just before or after the nth call that changes a file."""
    steps = count()

    def check():
        if next(steps) == step:
            if fault == "killed":
                os.kill(os.getpid(), signal.SIGKILL)
            raise OSError(errno.ENOSPC, "No space left on device")

    def failing(function):
        def call(*arguments, **options):
            check()
            result = function(*arguments, **options)
            check()
            return result

        return call

    for owner, name in (os, "replace"), (os, "fsync"), (files, "_exchange"), (Path, "write_text"):
        setattr(owner, name, failing(getattr(owner, name)))
    Path.write_bytes, shutil.copyfile = map(failing, (Path.write_bytes, shutil.copyfile))


@pytest.mark.parametrize("name", ["out.txt", "out"])
def test_an_output_that_a_person_has_changed_is_not_replaced(demo, name):
    run(demo, name)
    with (demo / name if "." in name else demo / name / "notes.md").open("a") as file:
        file.write(line(mask(9)))
    with pytest.raises(InputError, match="was changed since"):
        run(demo, name)


def test_a_file_of_unknown_origin_is_kept_beside_the_output(demo):
    before = (demo / "truth.txt").read_text() + line(mask(9))
    (demo / "out.txt").write_text(before)
    (note,) = run(demo, "out.txt").notes
    assert Path(note.rpartition(" ")[2]).read_text() == before
    assert run(demo, "out.txt").notes == []


@pytest.mark.parametrize("name", ["mine.png", ".git/HEAD"])
@pytest.mark.parametrize("option", ["out", "review"])
def test_a_folder_of_other_files_is_refused(demo, name, option):
    storage.write_text(demo / "folder" / name, "precious")
    outputs = {"out": demo / "out.txt", option: demo / "folder"}
    with pytest.raises(InputError, match="name a new folder"):
        fill(demo / "frames", demo / "keys.txt", **outputs)


def test_a_file_name_that_is_not_utf_8_is_filled_like_any_other(demo):
    name = (demo / "keys.txt").rename(demo / os.fsdecode(b"caf\xe9.txt")).name
    assert len(run(demo, "out.json", name).filled) == 3

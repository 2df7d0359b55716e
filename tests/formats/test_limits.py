"""Hostile and damaged files get a clear refusal."""

import contextlib
import re
import resource
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from masktween import InputError, convert
from masktween.datasets.saving import write_clip
from masktween.formats import boxes_csv
from masktween.formats.catalog import FORMATS
from masktween.labels import Box, Clip, Rle
from masktween.provenance.ledger import ledger_path
from tests.formats import exports
from tests.making import mask, output_for

LAUGHS = '<!DOCTYPE a [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;&a;">]><annotations>&b;</annotations>'
HUGE = exports.element(
    "mask", label="a", rle="0, 10000000000", left=0, top=0, width=10**5, height=10**5
)


def hostile_files(folder):
    texts = {
        "deep.json": ("[" * 10**6, "limit of 200 levels"),
        "deep.xml": ("<annotations>" + "<a>" * 10**7, "limit of 32 levels"),
        "laughs.xml": (LAUGHS, "DOCTYPE"),
        "huge.txt": ("0 1001 1 100000 100000 0", "80,000,000 pixels"),
    }
    for name, (text, cause) in texts.items():
        (folder / name).write_text(text)
        yield name, cause
    exports.cvat(folder / "huge.xml", exports.image(0, "0.png", HUGE))
    yield "huge.xml", "80,000,000 pixels"
    exports.coco(folder / "long.json", segmentation=[[0, 0, 10**6, 1] * 1000])
    yield "long.json", "limit of 5,000,000 pixels"
    with (folder / "large.json").open("wb") as file:
        file.truncate(2**30 + 1)
    yield "large.json", "limit of 1 GiB"
    with zipfile.ZipFile(folder / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("annotations.xml", b"<annotations>" + b" " * 2**25)
    yield "bomb.zip", "300 times its size"
    (folder / "pngs").mkdir()
    Image.new("1", (20_000, 4001)).save(folder / "pngs" / "0.png")
    yield "pngs", "80,000,000 pixels"


def test_each_limit_is_refused_with_little_memory_and_little_work(tmp_path):
    causes = dict(hostile_files(tmp_path))
    program = """if True:
        import resource, sys, psutil
        from masktween import InputError, convert
        room = psutil.Process().memory_info().vms + 2**27
        resource.setrlimit(resource.RLIMIT_AS, (room, room))
        for name in sys.argv[1:]:
            try:
                convert(name, "out.json")
            except InputError as error:
                print(error)
    """

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    command = [sys.executable, "-c", program, *causes]
    said = subprocess.check_output(command, cwd=tmp_path, text=True, preexec_fn=cap)
    for (name, cause), told in zip(causes.items(), said.splitlines(), strict=True):
        assert name in told
        assert cause in told


@given(st.text(st.characters(min_codepoint=40, max_codepoint=120), max_size=12))
def test_only_a_sound_rle_reaches_pycocotools(counts):
    rle = Rle(3, 4, counts)
    with contextlib.suppress(ValueError):
        assert rle.to_coco()
        assert (rle.runs().sum(), rle.runs().min() >= 0) == (12, True)


TOKENS = ["", "-1", "0", "1.5", "1e999", "NaN", "9" * 30, "null", "true", "[]", "{}", '""', '"x"']
TOKENS += ["[[]]", "[null]", '"../x"', "\x00", "٣", "<a/>", ",", "\n", "999999"]
EDITS = st.lists(st.tuples(st.integers(0, 999), st.sampled_from(TOKENS)), min_size=1, max_size=3)


def damaged(content, edits):
    """With whole words, numbers and strings swapped, which gets further than flipped bits do."""
    for place, token in edits:
        pattern = rb'"[^"]*"(?!:)|[\w.-]+|\[[^\[\]]*\]' if content[:1] == b"{" else rb"[\w.-]+"
        found = list(re.finditer(pattern, content))
        one = found[place % len(found)]
        content = content[: one.start()] + token.encode() + content[one.end() :]
    return content


@pytest.mark.parametrize("format", [*FORMATS, "polygons.xml", "polygons.json", "ledger"])
@settings(max_examples=60)
@given(edits=EDITS, other=st.sampled_from(list(FORMATS)))
def test_a_damaged_file_is_read_or_refused_but_never_a_traceback(
    tmp_path_factory, format, edits, other
):
    folder = tmp_path_factory.mktemp("fuzz")
    clip = Clip(
        (mask(0), mask(1, origin="m", confidence=0.5), mask(2)), (mask(2, x=40, category="ignore"),)
    )
    if format == "polygons.xml":
        shapes = exports.polygon(10, frame=0), exports.polygon(10, frame=2, outside=1)
        path = exports.cvat(folder / format, exports.track(0, *shapes), exports.lone_mask(1, 1, 30))
    elif format == "polygons.json":
        path = exports.coco(folder / format)
    else:
        own = format if format in FORMATS else "davis"
        write_clip(path := output_for(folder, own, "in"), clip, own)
    files = sorted(one for one in path.rglob("*") if one.is_file()) or [path]
    victim = ledger_path(path) if format == "ledger" else files[-1]
    victim.write_bytes(damaged(victim.read_bytes(), edits))
    for name, target in ("same", None), ("other", other):
        out = output_for(folder, other, name) if target else folder / f"same{path.suffix}"
        with contextlib.suppress(InputError):
            convert(path, out, format=target)
            convert(out, folder / f"{name}-again.json")  # what we wrote must not break us either
            assert out.exists()


@given(EDITS)
def test_a_damaged_csv_is_read_or_refused(tmp_path_factory, edits):
    boxes_csv.write(path := tmp_path_factory.mktemp("fuzz") / "a.csv", {(1, "7"): Box(1, 2, 3, 4)})
    path.write_bytes(damaged(path.read_bytes(), edits))
    with contextlib.suppress(InputError):
        assert all(
            np.isfinite(box).all() and min(box[2:]) > 0 for box in boxes_csv.read(path).values()
        )

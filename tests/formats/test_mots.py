import numpy as np
import pytest
from PIL import Image

from masktween import convert
from masktween.datasets.loading import read_clip
from masktween.errors import InputError
from tests.making import decode, line, mask, rectangle

COUNTS = mask(0).rle.counts
CLEAN = f"0 1001 1 48 64 {COUNTS}\n0 10000 10 48 64 {COUNTS}\n3 7002 7 48 64 {COUNTS}\n"


@pytest.mark.parametrize(
    "text",
    [CLEAN, "\ufeff" + CLEAN.replace("\n", "\r\n"), CLEAN.replace(" ", "\t") + "\n \n"],
    ids=["clean", "windows", "tabs"],
)
def test_text_comes_back_as_it_was_with_its_ignore_regions(tmp_path, text):
    (tmp_path / "in.txt").write_bytes(text.encode())
    clip = read_clip(tmp_path / "in.txt")
    assert [(one.track, one.category) for one in clip.masks] == [("1001", "car"), ("7002", "7")]
    convert(tmp_path / "in.txt", tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_text() == CLEAN


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ("1 1001 1 48 64", "expected KITTI MOTS"),
        (f"-1 1001 1 48 64 {COUNTS}", "expected KITTI MOTS"),
        (f"1 1001 1 48 64 {COUNTS[:-4]}", "broken"),
        (f"1 1001 1 48 65 {COUNTS}", "does not add up"),
        (f"0 1001 1 48 64 {COUNTS}", "twice"),
    ],
)
def test_a_bad_line_is_named(tmp_path, second, cause):
    (tmp_path / "in.txt").write_text(line(mask(0)) + second)
    with pytest.raises(InputError, match=rf"in\.txt:2: .*{cause}"):
        read_clip(tmp_path / "in.txt")


def test_png_values_are_class_and_instance(tmp_path):
    ids = (
        1001 * rectangle(1, 1, 5, 5)
        + 2003 * rectangle(20, 9, 4, 7)
        + 10000 * rectangle(40, 0, 3, 3)
    )
    Image.fromarray(ids.astype(np.uint16)).save(tmp_path / "000004.png")
    clip = read_clip(tmp_path)
    assert [(m.key, m.category) for m in clip.masks] == [
        ((4, "1001"), "car"),
        ((4, "2003"), "pedestrian"),
    ]
    assert np.array_equal(decode(clip.masks[1].rle), ids == 2003)
    assert len(clip.ignored) == 1


def test_an_8_bit_png_among_16_bit_ones_is_not_mistaken_for_ids(tmp_path):
    Image.fromarray(rectangle(1, 1, 5, 5).astype(np.uint16) * 1001).save(tmp_path / "0.png")
    Image.fromarray(rectangle(1, 1, 5, 5).astype(np.uint8) * 255).save(tmp_path / "1.png")
    with pytest.raises(InputError, match="16-bit"):
        read_clip(tmp_path)

import pytest

from masktween.errors import InputError
from masktween.formats import boxes_csv
from masktween.labels import Box


def read(tmp_path, text):
    (tmp_path / "boxes.csv").write_bytes(text.encode())
    return boxes_csv.read(tmp_path / "boxes.csv")


@pytest.mark.parametrize(
    "text",
    [
        "frame,id,x,y,w,h\n3,1001,4.5,6,7,8\n",
        "\ufeffFrame;ID;X;Y;W;H\r\n;;;;;\r\n3;1001;4,5;6;7;8\r\n\r\n",
        'Boxes of clip 1\n\n"frame", "id", "x", "y", "w", "h"\n"3.0", "1001.0", "4.5", 6, 7, 8',
        "note\tid\tframe\tx\ty\twidth\theight\nblurred\t1001\t003\t4.50\t6\t7\t8\t\n",
    ],
)
def test_a_spreadsheets_file_reads_as_the_clean_one(tmp_path, text):
    assert read(tmp_path, text) == {(3, "1001"): Box(4.5, 6, 7, 8)}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2,1001,4,6,7", "h is empty"),
        ("2,1001,4,5,6,7,8", "more values"),
        ("2.5,1001,4,6,7,8", "whole number"),
        ('2,"1,001",4,6,7,8', "whole number"),
        ("2,1001,nan,6,7,8", "not a number"),
        ('2,1001,"1,204",6,7,8', "thousands or decimals"),
        ("2,1001,4,6,0,8", "above zero"),
        ("1,1001,4,6,7,9", "another box"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, cause):
    with pytest.raises(InputError, match=rf"boxes\.csv:3: .*{cause}"):
        read(tmp_path, f"frame,id,x,y,w,h\n1,1001,4,6,7,8\n{row}\n")


def test_corners_are_not_taken_for_sizes(tmp_path):
    with pytest.raises(InputError, match="header"):
        read(tmp_path, "frame,id,x1,y1,x2,y2\n1,1001,4,6,7,8\n")

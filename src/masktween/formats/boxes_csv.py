"""Boxes as CSV, `frame,id,x,y,w,h`, as a program or a spreadsheet saves it."""

import csv
import re
from pathlib import Path

from masktween.errors import InputError
from masktween.formats.text import read_text
from masktween.labels import Box, Boxes
from masktween.storage import write_text

COLUMNS = ("frame", "id", "x", "y", "w", "h")
_ALIASES = {"width": "w", "height": "h"}
_WHOLE = re.compile(r"([0-9]{1,18})(?:[.,]0{1,2})?")
_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,9}(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][-+]?[0-9]{1,2})?")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")


def read(path: Path) -> Boxes:
    lines = read_text(path).split("\n")
    start, delimiter, names = _header(path, lines)
    boxes: Boxes = {}
    rows = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    try:
        for row in rows:
            cells = [cell.strip() for cell in row]
            if not any(cells) or _names(cells) == names:
                continue
            if any(cells[len(names) :]):
                raise ValueError("the row has more values than the header has names")
            key, box = _parse(dict(zip(names, cells, strict=False)))
            if boxes.setdefault(key, box) != box:
                raise ValueError(f"id {key[1]} has another box in frame {key[0]}")
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}:{start + rows.line_num}: {error}") from error
    return boxes


def write(path: Path, boxes: Boxes) -> None:
    rows = [COLUMNS, *((*key, *box) for key, box in sorted(boxes.items()))]
    write_text(path, "".join(",".join(map(str, row)) + "\n" for row in rows))


def _names(cells: list[str]) -> list[str]:
    names = [cell.strip(" \t\xa0\"'").lower() for cell in cells]
    return [_ALIASES.get(name, name) for name in names]


def _header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, its delimiter and its names. A title may stand above it."""
    for number, line in enumerate(lines[:20], 1):
        for delimiter in ",;\t|":
            names = _names(line.split(delimiter))
            if all(names.count(column) == 1 for column in COLUMNS):
                return number, delimiter, names
    raise InputError(f"{path}: expected a header with each of {','.join(COLUMNS)} once")


def _parse(cells: dict[str, str]) -> tuple[tuple[int, str], Box]:
    for column in COLUMNS:
        if not cells.get(column):
            raise ValueError(f"{column} is empty")
    frame, track = _WHOLE.fullmatch(cells["frame"]), _WHOLE.fullmatch(cells["id"])
    if not frame:
        raise ValueError(f"frame is {cells['frame']!r}; write a whole number with no separators")
    if not track and _NUMBER.fullmatch(cells["id"]):
        raise ValueError(f"id is {cells['id']!r}; write a whole number with no separators")
    box = Box(*(_number(column, cells[column]) for column in COLUMNS[2:]))
    if box.w <= 0 or box.h <= 0:
        raise ValueError("w and h must be above zero")
    return (int(frame[1]), str(int(track[1])) if track else cells["id"]), box


def _number(column: str, text: str) -> float:
    if _GROUPED.fullmatch(text):
        raise ValueError(
            f"{column} is {text!r}, where the comma may mark thousands or decimals; "
            "use a decimal point and no thousands separator"
        )
    if not _NUMBER.fullmatch(text):
        raise ValueError(f"{column} is {text!r}, which is not a number of pixels")
    return float(text.replace(",", "."))

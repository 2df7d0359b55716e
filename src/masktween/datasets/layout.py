"""What the layouts of video data sets have in common."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from masktween.formats.records import Record


class Layout(NamedTuple):
    labels: dict[str, Path]  # by sequence
    read: Callable[[Path], Iterable[Record]]
    frames: Path  # holds a folder for each sequence
    lists: Path  # may hold train.txt, val.txt and test.txt
    known_splits: dict[str, str]  # for sequences that are on no list

"""Which masks are for training, for choosing an epoch, for the gate, and for reporting."""

import hashlib
from collections.abc import Collection
from pathlib import Path, PurePosixPath

import pandas as pd

from masktween.datasets.index import SPLITS
from masktween.errors import InputError
from masktween.formats.text import read_text

_VAL_SHARE, _TEST_SHARE = 0.2, 0.1  # of sequences, by hash
_VAL_BLOCK = 0.25  # of each sequence's labelled frames, where sequences are too few
_HELD_OUT = 0.1  # of each training sequence's masks
_LISTS = ("2017", "2016", "480p", "")  # DAVIS 2017's download has 2016's lists too
_VAL, _TEST = (2, 10, 14, 16), (6, 8, 13, 18)
# The thesis names no sequences of KITTI MOTS, but only this choice gives its counts of crops.
_THESIS = {
    f"{number:04}": "val" if number in _VAL else "test" if number in _TEST else "train"
    for number in range(21)
}


def is_kitti(root: Path) -> bool:
    return (root / "training" / "image_02").is_dir()


def by_sequence(root: Path, names: Collection[str]) -> dict[str, list[str]]:
    """The splits that each sequence is in: one, unless the data set's lists are wrong."""
    listed: dict[str, list[str]] = {}
    folders = [root / "ImageSets" / name for name in _LISTS]
    lists = next(filter(Path.is_dir, folders), folders[-1])
    known = _THESIS if is_kitti(root) else {}
    for split in SPLITS:
        path = lists / f"{split}.txt"
        lines = read_text(path).split("\n") if path.exists() else []
        for name in dict.fromkeys(_sequence(line.strip()) for line in lines if line.strip()):
            if name not in names:
                raise InputError(f"{path}: there are no labels for a sequence named {name!r}")
            listed.setdefault(name, []).append(split)
    return {name: listed.get(name) or [known.get(name) or _by_hash(name)] for name in names}


def _sequence(line: str) -> str:
    """A line is a name or, in DAVIS 2016, the paths of one frame and its mask."""
    return PurePosixPath(line).parent.name or line


def _by_hash(name: str) -> str:
    """Depends on no other sequence, so new data moves nothing."""
    share = int.from_bytes(hashlib.sha256(name.encode()).digest()[:4]) / 2**32
    return "val" if share < _VAL_SHARE else "test" if share < _VAL_SHARE + _TEST_SHARE else "train"


def assign(table: pd.DataFrame, splits: dict[str, list[str]]) -> pd.DataFrame:
    """Set `split` by clip. A clip in two is repeated in both, for validation to refuse."""
    table = table.assign(split=[splits[name] for name in table["clip"]])
    table = table.explode("split", ignore_index=True).astype({"split": "str"})
    shown = set(table.loc[table["image"].notna(), "split"])
    if {"train", "val"} <= shown or any(len(names) > 1 for names in splits.values()):
        return table
    keep_test = bool(shown - {"test"})
    return _in_blocks_of_time(table, (table["split"] != "test") | (not keep_test))


def _in_blocks_of_time(table: pd.DataFrame, chosen: pd.Series) -> pd.DataFrame:
    table = table.copy()
    for name, rows in table[chosen].groupby("clip"):
        frames = rows.loc[rows["image"].notna(), "frame"].drop_duplicates()
        if frames.empty:
            continue
        late = rows["frame"] > frames.quantile(1 - _VAL_BLOCK)
        table.loc[rows.index, "split"] = late.map({False: "train", True: "val"})
        table.loc[rows.index, "clip"] = late.map({False: f"{name} (early)", True: f"{name} (late)"})
    return table


def held_out(samples: pd.DataFrame) -> pd.Series:
    """Which training samples choose the epoch: the last of each clip, and no stills."""
    clips = samples.groupby(["source", "clip"])["frame"]
    late = clips.rank(method="max", pct=True) > 1 - _HELD_OUT
    return late & (samples["frame"] > clips.transform("min"))

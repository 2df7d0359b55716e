"""Which masks are for training, for choosing an epoch, for the gate, and for reporting."""

import hashlib
from pathlib import Path

import pandas as pd

from masktween.datasets.index import SPLITS
from masktween.datasets.kitti_mots import THESIS_SPLITS
from masktween.errors import InputError
from masktween.formats.text import read_text

_VAL_SHARE, _TEST_SHARE = 0.2, 0.1  # of sequences, by hash
_VAL_BLOCK = 0.25  # of each sequence's labelled frames, where sequences are too few
_HELD_OUT = 0.1  # of each training sequence's masks


def listed(root: Path, names: set[str]) -> dict[str, list[str]]:
    """The splits that `ImageSets/{train,val,test}.txt` give each sequence."""
    splits: dict[str, list[str]] = {}
    for split in SPLITS:
        path = root / "ImageSets" / f"{split}.txt"
        lines = read_text(path).split("\n") if path.exists() else []
        for name in dict.fromkeys(filter(None, map(str.strip, lines))):
            if name not in names:
                raise InputError(f"{path}: there are no labels for a sequence named {name!r}")
            splits.setdefault(name, []).append(split)
    return splits


def by_name(name: str) -> str:
    """Depends on no other sequence, so new data moves nothing."""
    if name in THESIS_SPLITS:
        return THESIS_SPLITS[name]
    share = int.from_bytes(hashlib.sha256(name.encode()).digest()[:4]) / 2**32
    return "val" if share < _VAL_SHARE else "test" if share < _VAL_SHARE + _TEST_SHARE else "train"


def assign(table: pd.DataFrame, lists: dict[str, list[str]]) -> pd.DataFrame:
    """Set `split`. A sequence on two lists is repeated in both, for validation to refuse."""
    splits = {name: lists.get(name) or [by_name(name)] for name in table["clip"].unique()}
    table = table.assign(split=[splits[name] for name in table["clip"]])
    table = table.explode("split", ignore_index=True).astype({"split": "str"})
    shown = set(table.loc[table["image"].notna(), "split"])
    if {"train", "val"} <= shown or any(len(names) > 1 for names in lists.values()):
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

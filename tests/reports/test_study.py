"""The studies' tables, from scores whose differences are known."""

import re

import pandas as pd

from masktween.datasets.index import Index
from masktween.labels import Clip
from masktween.metrics.tracks import COLUMNS, track_rows
from masktween.recipes import resolve
from masktween.reports.study import Results
from tests.making import mask


def rows_of(recipe, results, index, path):
    resolve({"recipe": recipe}).write_study(results, index, path)
    rows = re.findall(r"<tr><th>(.+?)</th>(.*?)</tr>", path.read_text(), re.DOTALL)
    return {name: re.findall(r"[-+]?\d+\.\d\d", cells) for name, cells in rows}


def test_the_thesiss_gains_stand_beside_the_printed_ones(sample_index, tmp_path):
    index = Index.read(sample_index)
    masks = index.usable("val", None).table[["split", "clip", "track", "frame"]]
    pixels = {f"{a}_{b}": 1 for a in ("true", "false") for b in ("positive", "negative")}
    scores = pd.concat(
        masks.assign(recipe=name, seed=seed, model=model, J=J + seed, F=J - 9, keyframe=0, **pixels)
        for seed in (0, 2)
        for name, values in {"t5": (80, 85, 84), "t2": (80, 82, 81)}.items()
        for model, J in zip(("backbone", "unsmoothed", "candidate"), values, strict=True)
    )
    curves = pd.DataFrame(
        {"recipe": "t2", "seed": 0, "stage": "transformer", "epoch": [1, 2], "holdout_loss": 1.0}
    )
    rows = rows_of("t5", Results(scores, curves), index, tmp_path / "page.html")
    assert rows["t5"][:8] == [*["86.00"] * 3, "87.10", *["+5.00"] * 3, "+2.19"]
    assert rows["t2 less t5"] == [*["-3.00"] * 3, "-1.35", *["-3.00"] * 3, "-3.23"]
    assert rows["t2"][-3:] == ["+1.00"] * 3  # the thesis does not smooth it


def test_vistrs_ablations_are_set_against_their_base(tmp_path):
    true = Clip((mask(0),))
    rows = [
        {"split": "val", "model": "candidate", "clip": clip, "recipe": name, "seed": 0, **row}
        for name, found in (("v-base", true), ("v-18", Clip((mask(0, x=12),))))
        for clip in "ab"
        for row in track_rows(found, true)
    ]
    results = Results(pd.DataFrame(rows, columns=[*COLUMNS, "recipe", "seed"]), pd.DataFrame())
    cells = rows_of("v-base", results, None, tmp_path / "page.html")["v-18"]
    assert (cells[:4], cells[-4:]) == ([*["50.00"] * 3, "29.70"], [*["-50.00"] * 3, "-3.60"])

"""VisTR's six ablations."""

from pathlib import Path
from typing import Any

import numpy as np

from masktween.metrics.tables import CANDIDATE
from masktween.metrics.track_tables import interval, resampled
from masktween.metrics.tracks import MEASURES
from masktween.reports.study import CONFIDENCE, Cell, Results, Table, write_page

_BASE = "v-base"


def write_study(results: Results, entries: dict[str, Any], out: Path) -> None:
    """`entries` are the catalog's, with each one's ablation and what the paper printed."""
    val = results.scores[
        (results.scores["split"] == "val") & (results.scores["model"] == CANDIDATE)
    ]
    clips = val["clip"].nunique()
    draws = {
        name: np.mean([resampled(rows, 0) for _, rows in trials.groupby("seed")], axis=0)
        for name, trials in val.groupby("recipe", sort=False)
    }

    def row(name: str) -> dict[str, Cell]:
        printed = entries[name]["printed"]
        cells = {
            measure: Cell(interval(draws[name][:, at], CONFIDENCE, clips), printed[at])
            for at, measure in enumerate(MEASURES)
        }
        if _BASE in draws:
            gain = interval((draws[name] - draws[_BASE])[:, 0], CONFIDENCE, clips)
            theirs = printed[0] - entries[_BASE]["printed"][0]
            cells[f"AP less {_BASE}'s"] = Cell("") if name == _BASE else Cell(gain, theirs, True)
        return cells

    tables: dict[str, dict[str, dict[str, Cell]]] = {}
    for name in draws:
        tables.setdefault(entries[name]["ablation"], {})[name] = row(name)
    method = (
        f"Track AP and AR on val, as means over {results.seeds}, with a bootstrap over its {clips} "
        "runs. The paper's figures are on YouTube-VIS."
    )
    write_page(out, "VisTR's ablations", method, map(Table._make, tables.items()), {})

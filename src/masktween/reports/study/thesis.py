"""The thesis's tables 4.1, 4.3 and 4.5, and the differences that it draws conclusions from."""

from pathlib import Path
from typing import Any

import pandas as pd

from masktween.datasets.index import Index
from masktween.metrics.comparison import Interval, bootstrap, units
from masktween.metrics.tables import CANDIDATE, MASK_KEY
from masktween.reports.study import CONFIDENCE, Cell, Results, Table, write_page
from masktween.reports.study.thesis_figures import figures

_MIN_TRACKS = 20  # fewer are cut into blocks of time


def write_study(results: Results, index: Index, entries: dict[str, Any], out: Path) -> None:
    """`entries` are the catalog's, with what the thesis printed."""
    val = _Val(results, entries)
    names = [name for name in entries if name in set(results.scores["recipe"])]
    refiners = {name: val.refiner(name) for name in names if not name.startswith("b")}
    tables = [
        Table("Table 4.1: backbones", {n: val.backbone(n) for n in names if n not in refiners}),
        Table("Table 4.3: Transformers", {n: r for n, r in refiners.items() if n[0] == "t"}),
        Table("Table 4.5: inputs", {n: r for n, r in refiners.items() if n == "t5" or n[0] == "s"}),
        Table(
            "Differences, unsmoothed",
            {
                f"{name} less {rival}": val.difference(name, rival)
                for name in names
                for rival in entries[name].get("against", ())
                if rival in names
            },
        ),
    ]
    method = (
        f"J and F on {len(val.units):,} val masks, as means over {results.seeds}, "
        f"with a bootstrap over {val.units.nunique()} tracks or blocks of time. "
        "A gain is over the backbone; s marks the smoothed masks."
    )
    write_page(out, "The thesis's study", method, tables, figures(results, index))


class _Val:
    def __init__(self, results: Results, entries: dict[str, Any]) -> None:
        scores = results.scores.query("split == 'val'")
        self._means = scores.pivot_table(["J", "F"], MASK_KEY, ["recipe", "model"])
        masks = scores.groupby(MASK_KEY)["keyframe"].first().reset_index()
        self.units = units(masks, _MIN_TRACKS).set_axis(self._means.index)
        self._curves, self._entries = results.curves, entries

    def backbone(self, name: str) -> dict[str, Cell]:
        runs = self._curves[self._curves["recipe"] == name].reset_index()
        best = runs.loc[runs.groupby("seed")["holdout_loss"].idxmin()]
        overfit = 100 * (1 - best["train_loss"] / best["holdout_loss"]).mean()
        return {m: self._cell(m, (name, CANDIDATE)) for m in "JF"} | {
            "Loss difference, %": Cell(overfit, self._entries[name]["printed_loss_difference"])
        }

    def refiner(self, name: str) -> dict[str, Cell]:
        cells = {}
        for mark, model in ("", "unsmoothed"), ("s", CANDIDATE):
            for m in "JF":
                cells[m + mark] = self._cell(m, (name, model))
                cells[f"{m}{mark} gain"] = self._cell(m, (name, model), (name, "backbone"))
        return cells

    def difference(self, *names: str) -> dict[str, Cell]:
        ours, theirs = ((n, CANDIDATE if n.startswith("b") else "unsmoothed") for n in names)
        return {measure: self._cell(measure, ours, theirs) for measure in "JF"}

    def _cell(
        self, measure: str, model: tuple[str, str], less: tuple[str, str] | None = None
    ) -> Cell:
        values, printed = self._means[measure, *model], self._printed(measure, *model)
        if less:
            values = values - self._means[measure, *less]
            printed = printed and printed - (self._printed(measure, *less) or 0)
        return Cell(self._interval(values), printed, less is not None)

    def _printed(self, measure: str, name: str, model: str) -> float | None:
        name = "b5" if model == "backbone" else name
        at = "JF".index(measure) + 2 * (model == CANDIDATE and not name.startswith("b"))
        return dict(enumerate(self._entries[name]["printed"])).get(at)

    def _interval(self, values: pd.Series) -> Interval:
        return bootstrap(values, self.units, CONFIDENCE, 0)

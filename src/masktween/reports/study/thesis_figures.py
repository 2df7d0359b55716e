"""The thesis's figures 4.6, 4.7 and 4.15 to 4.19."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from masktween.datasets.index import Index
from masktween.metrics.tables import CANDIDATE, MASK_KEY, summary
from masktween.reports.study import Results

_BEFORE, _AFTER = "#d9822b", "#1f6fb2"
_BINS = 40


def figures(results: Results, index: Index) -> dict[str, Figure]:
    """Those whose recipes were run. As in the thesis they show test, unless there is none."""
    found = {}
    curves = results.curves.query("stage == 'transformer' and recipe in ('t1', 't2')")
    if len(curves):
        found["Figure 4.7: held-out loss"] = _losses(curves)
    t5 = results.scores.query("recipe == 't5'")
    if not len(t5):
        return found
    split = "test" if "test" in set(t5["split"]) else "val"
    b5, t5 = (t5[(t5["split"] == split) & (t5["model"] == m)] for m in ("backbone", CANDIDATE))
    both = b5.merge(t5, on=[*MASK_KEY, "seed"], suffixes=("0", "1")).merge(index.table, on=MASK_KEY)
    gain = both["J1"] - both["J0"]
    worse = both["J0"][gain < 0]
    return {
        f"Figure 4.6: B5's confusion on {split}, in percent of pixels": _confusion(b5),
        **found,
        f"Figure 4.15: the backbone's J on {split}": _histograms(
            {"J": {"all masks": both["J0"], "those that T5 worsens": worse}}
        ),
        f"Figure 4.16: T5's confusion on {split}, in percent of pixels": _confusion(t5),
        f"Figure 4.17: J and F on {split}": _histograms(
            {m: {"B5": both[f"{m}0"], "T5": both[f"{m}1"]} for m in "JF"}
        ),
        f"Figure 4.18: T5's change of J on {split}, for the worse in {(gain < 0).mean():.0%}": (
            _histograms({"change of J": {"T5 less B5": gain}})
        ),
        f"Figure 4.19: the sizes of objects on {split}": _sizes(
            {"worsened": both[gain < 0], "improved": both[gain > 0]}
        ),
    }


def _panels(count: int, **options: Any) -> tuple[Figure, Any]:
    figure = Figure((4.4 * count, 3), layout="constrained")
    return figure, figure.subplots(1, count, squeeze=False, **options)[0]


def _losses(curves: pd.DataFrame) -> Figure:
    figure, panels = _panels(curves["recipe"].nunique())
    for panel, (name, runs) in zip(panels, curves.groupby("recipe"), strict=True):
        for _, run in runs.groupby("seed"):
            panel.plot(run["epoch"], run["holdout_loss"], "o-", color=_AFTER)
        panel.set(title=name.upper(), xlabel="epoch", ylabel="loss")
    return figure


def _confusion(scores: pd.DataFrame) -> Figure:
    figure, (panel,) = _panels(1)
    found, classes = summary(scores), ("background", "object")
    kinds = ("true_negative", "false_positive"), ("false_negative", "true_positive")
    panel.imshow(shares := [[found[k] for k in row] for row in kinds], "Blues", vmin=0, vmax=200)
    for (row, column), share in np.ndenumerate(shares):
        panel.text(column, row, f"{share:.2f}", ha="center", va="center")
    panel.set(xticks=(0, 1), xticklabels=classes, yticks=(0, 1), yticklabels=classes)
    panel.set(xlabel="predicted", ylabel="true")
    return figure


def _histograms(by_measure: dict[str, dict[str, pd.Series]]) -> Figure:
    figure, panels = _panels(len(by_measure))
    for panel, (measure, groups) in zip(panels, by_measure.items(), strict=True):
        edges = np.histogram_bin_edges(pd.concat(groups), _BINS)
        for (label, values), colour in zip(groups.items(), (_BEFORE, _AFTER), strict=False):
            shares = np.full(len(values), 100 / max(len(values), 1))
            panel.hist(values, edges, weights=shares, label=label, color=colour, alpha=0.6)
        panel.set(xlabel=measure, ylabel="% of masks")
        panel.legend()
    return figure


def _sizes(groups: dict[str, pd.DataFrame]) -> Figure:
    figure, panels = _panels(len(groups), sharex=True, sharey=True)
    for panel, (title, masks) in zip(panels, groups.items(), strict=True):
        panel.scatter(masks["w"], masks["h"], 9, _AFTER, alpha=0.5)
        panel.set(title=f"{len(masks):,} {title}", xlabel="width, px", ylabel="height, px")
    return figure

"""The benchmark's two figures."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

_TITLES = {"cars": "KITTI MOTS cars", "davis": "DAVIS"}
_COLOURS = {"tween": "#0072b2", "SAM 2.1": "#d55e00", "thesis": "#009e73", "interpolation": "#666"}


def _merits(scores: pd.DataFrame) -> pd.Series:
    """Mean (J + F) / 2 with boxes, by footage, model and spacing."""
    boxed = scores[scores["boxes"]]
    merits = boxed.assign(merit=(boxed["J"] + boxed["F"]) / 2)
    return merits.groupby(["footage", "model", "every"])["merit"].mean()


def _panels(label: str):
    figure = Figure((10, 4), layout="constrained")
    panels = dict(zip(_TITLES, figure.subplots(1, 2, sharey=True), strict=True))
    for footage, axes in panels.items():
        axes.set(title=f"{_TITLES[footage]}, with boxes", xlabel=label, xscale="log")
        axes.grid(alpha=0.25)
    panels["cars"].set_ylabel("(J + F) / 2")
    return figure, panels


def _save(figure: Figure, path: Path) -> None:
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center")
    figure.savefig(path, dpi=100)


def against_cost(scores: pd.DataFrame, times: pd.DataFrame, path: Path) -> None:
    figure, panels = _panels("Milliseconds a mask")
    for (footage, model, every), merit in _merits(scores).items():
        style = {"color": _COLOURS[model], "marker": "o" if every == 2 else "^", "s": 55}
        cost = times.loc[(footage, every, True), model]
        panels[footage].scatter(cost, merit, label=f"{model}, every {every}", **style)
    _save(figure, path)


def against_gap(whole: pd.DataFrame, sampled: pd.DataFrame, path: Path) -> None:
    figure, panels = _panels("A keyframe every … frames")
    for scores, style, note in (whole, "-o", "all of val"), (sampled, "x", "SAM's sample"):
        for (footage, model), merits in _merits(scores).groupby(["footage", "model"]):
            gaps, label = merits.index.get_level_values("every"), f"{model}, {note}"
            panels[footage].plot(gaps, merits, style, color=_COLOURS[model], label=label)
    for axes in panels.values():
        ticks = sorted(whole["every"].unique())
        axes.set_xticks(ticks, map(str, ticks))
        axes.minorticks_off()
    _save(figure, path)

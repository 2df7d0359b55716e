"""The gate's rules, on tables of scores."""

from collections.abc import Iterator

import pandas as pd

from masktween.metrics.comparison import Interval, bootstrap, units
from masktween.metrics.tables import CANDIDATE, MASK_KEY, SLICES
from masktween.metrics.verdict import OVERALL, Comparison
from masktween.settings import GateSettings

_MIN_SLICE_UNITS = 5  # a bootstrap of fewer gives an interval that is too narrow to act on


def compare(
    scores: pd.DataFrame, rivals: list[str], rules: GateSettings, seed: int
) -> list[Comparison]:
    """Over every mask that any of these models was scored on. A missing one scores 0."""
    scores = scores[scores["model"].isin([CANDIDATE, *rivals])]
    masks = scores.drop_duplicates(MASK_KEY).set_index(MASK_KEY).sort_index()
    merits = (
        scores.assign(merit=(scores["J"] + scores["F"]) / 2)
        .pivot(index=MASK_KEY, columns="model", values="merit")
        .reindex(index=masks.index, columns=[CANDIDATE, *rivals])
        .fillna(0)
        .reset_index(drop=True)
    )
    masks = masks.reset_index()
    parts = {OVERALL: masks}
    for column in SLICES:
        if masks[column].nunique() > 1:
            parts |= {f"{column} {name}": rows for name, rows in masks.groupby(column)}

    def interval(rival: str, rows: pd.DataFrame) -> Interval:
        differences = (merits[CANDIDATE] - merits[rival])[rows.index]
        return bootstrap(differences, units(rows, rules.min_units), rules.confidence, seed)

    return [
        Comparison(rival=rival, masks=name, **interval(rival, rows)._asdict())
        for rival in rivals
        for name, rows in parts.items()
    ]


def objections(
    comparisons: list[Comparison],
    rules: GateSettings,
    latency_ratio: float | None = None,
    units: str = "units",
) -> Iterator[str]:
    """Why the candidate must be refused; nothing, if it may pass."""
    evidence = min(found.units for found in comparisons if found.masks == OVERALL)
    if evidence < rules.min_units:
        yield f"too little evidence: val has {evidence} {units}, of {rules.min_units} needed"
        return
    for found in comparisons:
        span = f"{found.mean:+.2f} points, from {found.lower:+.2f} to {found.upper:+.2f}"
        if found.masks == OVERALL:
            if found.lower <= 0:
                yield f"it does not beat {found.rival}: {span}"
        elif found.units >= _MIN_SLICE_UNITS and found.upper < -rules.slice_tolerance:
            yield f"it is clearly worse than {found.rival} on {found.masks}: {span}"
    if latency_ratio and latency_ratio > rules.latency_budget:
        yield (
            f"it takes {latency_ratio:.1f} times as long as the champion, "
            f"and gate.latency_budget is {rules.latency_budget:g}"
        )

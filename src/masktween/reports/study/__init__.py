"""A study's page: a paper's tables with our figures beside the printed ones, and its plots."""

import base64
import io
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from masktween.metrics.comparison import Interval
from masktween.reports import render

CONFIDENCE = 0.975  # on each side


class Results(NamedTuple):
    """Both have the columns `recipe` and `seed`."""

    scores: pd.DataFrame
    curves: pd.DataFrame

    @property
    def seeds(self) -> str:
        return "one seed" if (count := self.scores["seed"].nunique()) == 1 else f"{count} seeds"


class Cell(NamedTuple):
    ours: Interval | float | str
    printed: float | None = None
    is_signed: bool = False


class Table(NamedTuple):
    title: str
    rows: dict[str, dict[str, Cell]]  # by name, then column


def write_page(
    out: Path, title: str, method: str, tables: Iterable[Table], figures: dict[str, Figure]
) -> None:
    pictures = {caption: _png(figure) for caption, figure in figures.items()}
    shown = [table for table in tables if table.rows]
    render("study/study", out, title=title, method=method, tables=shown, pictures=pictures)


def _png(figure: Figure) -> str:
    figure.savefig(file := io.BytesIO(), format="png", dpi=110)
    return base64.b64encode(file.getvalue()).decode()

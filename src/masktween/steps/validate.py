"""Check the index with Great Expectations before anything trains on it."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import great_expectations as gx
import pandas as pd
from great_expectations import expectations as expect
from great_expectations.data_context.types.base import ProgressBarsConfig

from masktween.datasets.index import Index
from masktween.recipes.recipe import Recipe
from masktween.reports import render

log = logging.getLogger(__name__)
_ROWS_IN_REPORT, _ROWS_IN_MESSAGE = 200, 5


class Check(NamedTuple):
    name: str
    expectation: str
    passed: bool
    failures: int
    rows: list[str]


def validate(index_folder: Path, recipe: Recipe[Any], report: Path) -> str:
    """Write the report, and return what is wrong: an empty text where nothing is."""
    index = Index.read(index_folder)
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("index").add_dataframe_asset("masks")
    definition = asset.add_batch_definition_whole_dataframe("all")
    checks = []
    for name, table, expectation in _expectations(index, recipe):
        batch = definition.get_batch({"dataframe": table})
        result = batch.validate(expectation, result_format="COMPLETE")
        failing = result.result.get("unexpected_index_list") or []
        rows = table.loc[failing[:_ROWS_IN_REPORT], "row"].tolist() if failing else []
        kind = expectation.expectation_type
        checks.append(Check(name, kind, bool(result.success), len(failing), rows))
    render("validation", report, checks=checks, counts=index.counts())
    failed = [check for check in checks if not check.passed]
    log.info("%d of %d expectations are met", len(checks) - len(failed), len(checks))
    return "\n".join(map(_complaint, failed))


def _expectations(index: Index, recipe: Recipe[Any]) -> Iterator[tuple[str, pd.DataFrame, Any]]:
    """Each with the table that it holds for, whose `row` column names a row to the user."""
    masks = index.table.drop(columns="counts")
    text = masks.astype("str")
    place = text["source"] + ": " + text["place"] if len(index.sources) > 1 else text["place"]
    masks["row"] = place + " (frame " + text["frame"] + ", id " + text["track"] + ")"
    masks["size"] = text["width"] + "x" + text["height"]
    masks["image_size"] = text["image_width"] + "x" + text["image_height"]
    shown = masks[masks["image"].notna()]
    clips = masks[["clip", "split"]].drop_duplicates()

    # Checks of values pass on an empty table, so the counts of rows stand beside them.
    some_rows = expect.ExpectTableRowCountToBeBetween(min_value=1)
    wanted = (
        " or ".join((recipe.settings.task.categories or index.classes)[:_ROWS_IN_MESSAGE]) or "any"
    )
    for split in ("train", "val"):
        count, what = recipe.usable(index, split)
        yield f"{split} has {wanted} {what}", pd.DataFrame({"row": range(count)}), some_rows
    yield (
        "masks decode",
        masks.assign(row=masks["row"] + ": " + masks["fault"]),
        expect.ExpectColumnValueLengthsToEqual(column="fault", value=0),
    )
    yield (
        "masks are not empty",
        masks,
        expect.ExpectColumnValuesToNotBeInSet(column="area", value_set=[0]),
    )
    yield (
        "masks have their frame's size",
        shown.assign(row=shown["row"] + ": " + shown["size"] + " on " + shown["image_size"]),
        expect.ExpectColumnPairValuesToBeEqual(column_A="size", column_B="image_size"),
    )
    yield (
        "ids are unique in a frame",
        masks,
        expect.ExpectCompoundColumnsToBeUnique(column_list=["clip", "split", "frame", "track"]),
    )
    yield (
        "no sequence is in two splits",
        clips.assign(row=clips["clip"] + " is in " + clips["split"]),
        expect.ExpectColumnValuesToBeUnique(column="clip"),
    )


def _complaint(check: Check) -> str:
    lines = [f"expected that {check.name}", *check.rows[:_ROWS_IN_MESSAGE]]
    if check.failures > _ROWS_IN_MESSAGE:
        lines.append(f"and {check.failures - _ROWS_IN_MESSAGE:,} more rows")
    return "\n  ".join(lines)

"""Join the shards' reports."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from masktween.formats.stored import read_stored, write_stored
from masktween.steps.batch.records import REPORT, BatchReport, Plan
from masktween.steps.notify import notify
from masktween.storage import store_at


def sum_up(plan_file: Path, shards: Sequence[Path], out: Path) -> dict[str, int]:
    batch, parts = read_stored(plan_file, Plan).batch, [read_stored(s, BatchReport) for s in shards]
    totals: dict[str, Any] = {
        k: sum(getattr(part, k) for part in parts) for k in ("filled", "unchanged", "masks")
    }
    failed = dict(sorted(item for part in parts for item in part.failed.items()))
    write_stored(out, BatchReport(model=batch.model, failed=failed, **totals))
    store_at(batch.out).write(REPORT, out.read_bytes())
    totals["failed"] = len(failed)
    told = "{filled:,} clips were filled, {unchanged:,} were unchanged, and {failed:,} failed"
    notify("filled", told.format(**totals), model=batch.model, out=batch.out, **totals)
    return totals

"""Fill one shard's clips, holding one at a time. Receipts beside the outputs let it resume."""

import errno
import hashlib
import logging
import tempfile
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from masktween.datasets.alignment import Numbering
from masktween.datasets.loading import load
from masktween.datasets.opening import jobs
from masktween.datasets.output import Output
from masktween.errors import InputError, StorageError
from masktween.formats.stored import read_stored, write_stored
from masktween.models.filler import Filler
from masktween.provenance.ledger import SUFFIX, ledger_path
from masktween.registry.naming import named_filler
from masktween.settings import Section
from masktween.steps.batch.records import REPORT, Batch, BatchReport, Entry, Plan
from masktween.steps.fill import fill
from masktween.storage import store_at, value_digest

log = logging.getLogger(__name__)


class _Receipt(Section):
    version: Literal[1] = 1
    job: str = ""  # a hash of the inputs, model and options; empty until the output is whole
    outputs: tuple[str, ...] = ()  # hashes of what masktween wrote there, and so may replace


def fill_shard(plan_file: Path, number: int, workdir: Path, out: Path) -> None:
    plan = read_stored(plan_file, Plan)
    worker = _Worker(plan.batch, named_filler(plan.batch.model, workdir))
    counts, failed = [], {}
    for entry in plan.shards[number]:
        try:
            counts.append(worker.fill(entry))
        except Exception as error:
            if isinstance(error, StorageError) or getattr(error, "errno", 0) == errno.ENOSPC:
                raise  # no fault of this clip, so the step fails and is tried again
            cause = str(error) if isinstance(error, InputError | OSError) else repr(error)
            failed[entry.clip] = cause
            log.info("%a failed", entry.clip)
    made = [count for count in counts if count is not None]
    report = BatchReport(
        model=plan.batch.model,
        filled=len(made),
        unchanged=counts.count(None),
        masks=sum(made),
        failed=failed,
    )
    write_stored(out, report)


class _Worker:
    def __init__(self, batch: Batch, filler: Filler) -> None:
        self._batch, self._filler, self._out = batch, filler, store_at(batch.out)
        places = {"frames": batch.frames, "masks": batch.masks, "boxes": batch.boxes}
        self._inputs = {kind: store_at(place) for kind, place in places.items() if place}

    def fill(self, entry: Entry) -> int | None:
        """How many masks were made, or None if the output was up to date."""
        names = self._names(entry)
        labels = names["masks"]
        name = labels if labels != entry.clip else f"{entry.clip}.json"  # a folder is not atomic
        if name == REPORT:
            raise InputError(f"its output would be {REPORT}; give the clip another name")
        states = [self._inputs[kind].state(own) for kind, own in names.items()]
        states.append(self._inputs["masks"].state(labels + SUFFIX))
        job = value_digest([states, self._filler.name, self._batch.extend, self._batch.unboxed])
        receipt, before = self._receipt(name), self._out.read(name)
        if before is not None and receipt.job == job:
            return None
        own = () if before is None else (_hash(before),)
        if not set(own) <= set(receipt.outputs):
            raise InputError(f"{name} in the output is not as masktween wrote it; move it away")
        with tempfile.TemporaryDirectory() as scratch:
            count = self._fill(names, Path(scratch), path := Path(scratch, "out", name))
            content, ledger = path.read_bytes(), ledger_path(path).read_bytes()
        self._sign(name, _Receipt(outputs=(*own, _hash(content))))
        self._out.write(name + SUFFIX, ledger)
        self._out.write(name, content)
        self._sign(name, _Receipt(job=job, outputs=(_hash(content),)))
        log.info(f"{entry.clip!a}: {count:,} masks")
        return count

    def _names(self, entry: Entry) -> dict[str, str]:
        for kind, store in self._inputs.items():
            if len(found := getattr(entry, kind)) != 1:
                held = " and ".join(found) or "nothing"
                raise InputError(f"{store.address} has {held} of its name")
        return {kind: getattr(entry, kind)[0] for kind in self._inputs}

    def _fill(self, names: dict[str, str], scratch: Path, out: Path) -> int:
        at = {k: self._inputs[k].fetched(name, scratch / k) for k, name in names.items()}
        self._inputs["masks"].fetched(names["masks"] + SUFFIX, scratch / "masks")
        try:
            labels = load(at["masks"], at["frames"])
            work = jobs(labels, at["frames"], at.get("boxes"), Numbering())
            options = self._batch.model_dump(include={"extend", "unboxed"})
            return len(fill(self._filler, labels, work, Output(out), **options)[0].filled)
        except InputError as error:
            cause = error.args[0]  # without advice on options that only `fill` has
            for kind, store in self._inputs.items():
                cause = cause.replace(str(scratch / kind), store.address.rstrip("/"))
            raise InputError(cause) from error

    def _receipt(self, name: str) -> _Receipt:
        try:
            return _Receipt.model_validate_json(self._out.read(f".receipts/{name}") or "{}")
        except ValidationError as error:
            raise InputError(f".receipts/{name}: damaged, or of a later masktween") from error

    def _sign(self, name: str, receipt: _Receipt) -> None:
        self._out.write(f".receipts/{name}", receipt.model_dump_json().encode())


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()

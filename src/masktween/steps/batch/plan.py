"""List the clips, deal them out to shards, and fix the model's version."""

import logging
from collections import defaultdict
from pathlib import Path, PurePosixPath

from masktween.errors import InputError
from masktween.formats.catalog import FORMATS
from masktween.formats.frames import VIDEO_SUFFIXES
from masktween.formats.stored import write_stored
from masktween.provenance.ledger import SUFFIX
from masktween.registry.naming import named_filler, resolved
from masktween.steps.batch.records import Batch, Entry, Plan
from masktween.storage import store_at

log = logging.getLogger(__name__)
_SUFFIXES = {".csv", *VIDEO_SUFFIXES, *(s for one in FORMATS.values() for s in one.suffixes)}


def plan(batch: Batch, shards: int, workdir: Path, out: Path) -> list[int]:
    """Return the numbers of the shards that have work."""
    if batch.out.rstrip("/") in (
        one.rstrip("/") for one in (batch.frames, batch.masks, batch.boxes)
    ):
        raise InputError(f"{batch.out}: is an input too; name a new output")
    masks, boxes = _by_clip(batch.masks), _by_clip(batch.boxes)
    if not masks:
        raise InputError(f"{batch.masks}: holds no labels")
    frames = _by_clip(batch.frames)
    entries = [Entry(clip=c, frames=frames[c], masks=masks[c], boxes=boxes[c]) for c in masks]
    batch = batch.model_copy(update={"model": resolved(batch.model, workdir)})
    weights = named_filler(batch.model, workdir).name
    shards = min(shards, len(entries))
    write_stored(out, Plan(batch=batch, shards=[entries[at::shards] for at in range(shards)]))
    log.info(f"{len(entries):,} clips in {shards} shards, for {batch.model} ({weights})")
    return list(range(shards))


def _by_clip(place: str) -> dict[str, list[str]]:
    found = defaultdict(list)
    for name in store_at(place).names() if place else ():
        path = PurePosixPath(name)
        if path.suffix not in (SUFFIX, ".bak"):
            found[path.stem if path.suffix.lower() in _SUFFIXES else name].append(name)
    return found

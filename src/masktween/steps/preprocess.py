"""Read the labels of one or more data sets into an index, split by sequence."""

import json
import logging
from pathlib import Path
from typing import Any

import pandas as pd

from masktween.datasets import splits
from masktween.datasets.alignment import MisnumberedError, check_numbering
from masktween.datasets.index import Index, index_rows, index_table
from masktween.datasets.loading import load
from masktween.datasets.source import Source
from masktween.errors import InputError
from masktween.formats.frames import Frames
from masktween.labels import Clip
from masktween.storage import write_text

log = logging.getLogger(__name__)
_KITTI_CLASS = "car"  # its pedestrians are kept as a test of an unseen class


def preprocess(data: list[Source], out: Path) -> dict[str, dict[str, dict[str, int]]]:
    """Return the counts of masks by class and split."""
    sources = {f"video-{n}" if n > 1 else "video": source for n, source in enumerate(data, 1)}
    rows: list[dict[str, Any]] = []
    ignored: list[dict[str, Any]] = []
    by_clip, classes = {}, set()
    for name, source in sources.items():
        root = source.folder()
        labels = load(root, root, is_strict=False)
        by_sequence = splits.by_sequence(root, [clip.name for clip in labels.clips])
        for clip, frames in labels.footage(root):
            own = f"{name}/{clip.name}" if len(sources) > 1 else clip.name
            masks = clip.manual().masks
            rows += index_rows(root, name, own, masks, frames or Frames({}))
            if frames:
                _check_numbering(clip, frames)
                regions = (mask for mask in clip.ignored if mask.frame in frames)
                ignored += index_rows(root, name, own, regions, frames)
            by_clip[own] = by_sequence[clip.name]
            classes |= {_KITTI_CLASS} if splits.is_kitti(root) else {m.category for m in masks}
        for note in labels.notes:
            log.info("%s", note)
        if filled := sum(not mask.is_manual for clip in labels.clips for mask in clip.masks):
            log.info(f"{filled:,} masks were filled by a model, and are not used")
    table = splits.assign(index_table(rows), by_clip)
    index = Index(table, sources, tuple(sorted(classes)), _sound(index_table(ignored)))
    index.write(out)
    found = index.counts()
    write_text(out / "counts.json", json.dumps(found, indent=2) + "\n")
    for category, by_split in found.items():
        parts = (f"{split} {n['masks']:,} ({n['triplets']:,})" for split, n in by_split.items())
        log.info("%s masks (and triplets): %s", category, ", ".join(parts))
    if missing := int(table["image"].isna().sum()):
        log.info(f"{missing:,} of {len(table):,} masks have no frame, and are not used")
    return found


def _sound(regions: pd.DataFrame) -> pd.DataFrame:
    fits = (regions["height"] == regions["image_height"]) & (
        regions["width"] == regions["image_width"]
    )
    return regions[fits & (regions["area"] > 0)]


def _check_numbering(clip: Clip, frames: Frames) -> None:
    try:
        check_numbering(clip, frames)
    except MisnumberedError as error:
        raise InputError(f"{error.args[0]}; to train, both must have the same numbers") from None

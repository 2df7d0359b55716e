"""Read the labels of one or more data sets into an index, split by sequence."""

import json
import logging
from pathlib import Path
from typing import Any

from masktween.datasets import davis, kitti_mots, splits
from masktween.datasets.index import Index, index_rows, index_table
from masktween.datasets.source import Source
from masktween.errors import InputError
from masktween.formats.frames import numbered
from masktween.storage import listing, localize, write_text

log = logging.getLogger(__name__)


def preprocess(data: list[Source], out: Path) -> dict[str, dict[str, dict[str, int]]]:
    """Return the counts of masks by class and split."""
    sources = {f"video-{n}" if n > 1 else "video": source for n, source in enumerate(data, 1)}
    rows: list[dict[str, Any]] = []
    by_clip = {}
    for name, source in sources.items():
        root = localize(source.uri)
        layout = kitti_mots.find(root) or davis.find(root)
        if not layout:
            raise InputError(
                f"{root}: expected the layout of {kitti_mots.EXPECTED}; or of {davis.EXPECTED}"
            )
        for sequence, split in sorted(splits.by_sequence(layout).items()):
            clip = f"{name}/{sequence}" if len(sources) > 1 else sequence
            folder = layout.frames / sequence
            images = numbered(folder) if folder.is_dir() and listing(folder) else {}
            rows += index_rows(root, name, clip, layout.read(layout.labels[sequence]), images)
            by_clip[clip] = split
    table = splits.assign(index_table(rows), by_clip)
    index = Index(table, sources)
    index.write(out)
    found = index.counts()
    write_text(out / "counts.json", json.dumps(found, indent=2) + "\n")
    for category, by_split in found.items():
        parts = (f"{split} {n['masks']:,} ({n['triplets']:,})" for split, n in by_split.items())
        log.info("%s masks (and triplets): %s", category, ", ".join(parts))
    if missing := int(table["image"].isna().sum()):
        log.info(f"{missing:,} of {len(table):,} masks have no frame, and are not used")
    return found

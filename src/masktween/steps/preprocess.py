"""Read a data set's labels into an index, split by sequence."""

import json
import logging
from pathlib import Path

from masktween.datasets import kitti_mots, splits
from masktween.datasets.index import VIDEO, Index, index_table
from masktween.datasets.source import Source
from masktween.storage import localize, write_text

log = logging.getLogger(__name__)


def preprocess(data: Source, out: Path) -> dict[str, dict[str, dict[str, int]]]:
    """Return the counts of masks by class and split."""
    root = localize(data.uri)
    lists = splits.listed(root, set(kitti_mots.sequences(root)))
    table = splits.assign(index_table(kitti_mots.rows(root)), lists)
    index = Index(table, {VIDEO: data})
    index.write(out)
    found = index.counts()
    write_text(out / "counts.json", json.dumps(found, indent=2) + "\n")
    for category, by_split in found.items():
        parts = (f"{split} {n['masks']:,} ({n['triplets']:,})" for split, n in by_split.items())
        log.info("%s masks (and triplets): %s", category, ", ".join(parts))
    if missing := int(table["image"].isna().sum()):
        log.info(f"{missing:,} of {len(table):,} masks have no frame, and are not used")
    return found

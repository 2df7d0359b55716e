"""Add Cityscapes' instances to the train split, as stills."""

import logging
from pathlib import Path

import pandas as pd

from masktween.datasets.index import STILLS, Index, index_rows, index_table
from masktween.datasets.source import Source
from masktween.errors import InputError
from masktween.formats import cityscapes
from masktween.formats.frames import Frames

log = logging.getLogger(__name__)


def merge(index_folder: Path, stills: Source | None, out: Path) -> int:
    """Return how many instances were added."""
    index = Index.read(index_folder)
    if stills is None:
        log.info("no Cityscapes was given, so the backbone trains on the video alone")
        index.write(out)
        return 0
    root = stills.folder()
    table = index_table(
        row
        for labels, image in cityscapes.stills(root).items()
        if image.is_file()
        for row in index_rows(root, STILLS, image.stem, cityscapes.read(labels), Frames({0: image}))
    )
    misfits = table[
        (table["height"] != table["image_height"]) | (table["width"] != table["image_width"])
    ]
    if len(misfits):
        first = misfits.iloc[0]
        raise InputError(f"{root / first['place']}: not the size of {root / first['image']}")
    joined = pd.concat([index.table, table], ignore_index=True)
    classes = tuple(sorted({*index.classes, "car"}))
    Index(joined, {**index.sources, STILLS: stills}, classes, index.ignored).write(out)
    log.info(f"added {len(table):,} instances from {table['clip'].nunique():,} stills to train")
    return len(table)

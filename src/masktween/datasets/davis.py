"""DAVIS's layout: `Annotations/` beside `JPEGImages/`, most often with a folder a resolution."""

from pathlib import Path

from masktween.datasets.layout import Layout
from masktween.formats import davis
from masktween.storage import listing

EXPECTED = "DAVIS: JPEGImages/480p/SEQUENCE/ beside Annotations/480p/SEQUENCE/"
_RESOLUTIONS = ("480p", "1080p", "Full-Resolution", "")
_LISTS = ("2017", "2016", "480p", "")  # 2017's download has 2016's lists too


def find(root: Path) -> Layout | None:
    for resolution in _RESOLUTIONS:
        labels, frames = root / "Annotations" / resolution, root / "JPEGImages" / resolution
        if labels.is_dir() and frames.is_dir():
            sequences = {path.name: path for path in listing(labels) if path.is_dir()}
            folders = [root / "ImageSets" / name for name in _LISTS]
            lists = next(filter(Path.is_dir, folders), folders[-1])
            return Layout(sequences, davis.read, frames, lists, {})
    return None

"""The index: one row a mask, whatever the layout that it came from and the model that reads it."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from masktween.datasets.source import Source
from masktween.formats.frames import VIDEO_SUFFIXES, Frames, Shown
from masktween.formats.stored import read_stored, write_stored
from masktween.labels import Clip, Mask, Rle
from masktween.settings import Section
from masktween.threads import side_by_side

STILLS = "cityscapes"  # every other source is video
SPLITS = ("train", "val", "test")
COLUMNS = {
    "source": "str",  # a key of `sources`
    "clip": "str",  # what a split holds: a sequence, a block of one, or a still
    "split": "str",
    "frame": "int64",
    "track": "str",
    "category": "str",
    "height": "int64",
    "width": "int64",
    "counts": "str",
    "fault": "str",  # why the mask does not decode; empty when it does
    "area": "int64",
    "x": "float64",
    "y": "float64",
    "w": "float64",
    "h": "float64",
    "image": "str",  # its file or video, relative to the source; null where the frame is missing
    "image_height": "Int64",
    "image_width": "Int64",
    "place": "str",  # file and line, relative to the source
}


class _Manifest(Section):
    version: Literal[1, 2, 3] = 3  # 2 added `classes` and videos, and 3 the ignored regions
    sources: dict[str, Source]
    classes: tuple[str, ...] = ("car", "object")


@dataclass(frozen=True)
class Index:
    table: pd.DataFrame
    sources: dict[str, Source]
    classes: tuple[str, ...]  # those that are learned, unless the settings name others
    ignored: pd.DataFrame = field(default_factory=lambda: index_table(()))  # regions, with frames
    _roots: dict[str, Path] = field(default_factory=dict, repr=False)

    @classmethod
    def read(cls, folder: Path) -> "Index":
        manifest = read_stored(folder / "index.json", _Manifest)
        index = cls(pd.read_parquet(folder / "masks.parquet"), manifest.sources, manifest.classes)
        if manifest.version < 3:
            return index
        return replace(index, ignored=pd.read_parquet(folder / "ignored.parquet"))

    def write(self, folder: Path) -> None:
        write_stored(folder / "index.json", _Manifest(sources=self.sources, classes=self.classes))
        self.table.to_parquet(folder / "masks.parquet", index=False)
        self.ignored.to_parquet(folder / "ignored.parquet", index=False)

    @property
    def is_sample(self) -> bool:
        return any(source.is_sample for source in self.sources.values())

    def usable(self, split: str, categories: list[str] | None, *, stills: bool = False) -> "Index":
        """The masks of these classes that have a frame, in order of clip and time."""
        table = self.table
        wanted = (table["split"] == split) & table["category"].isin(categories or self.classes)
        wanted &= table["image"].notna() & ((table["source"] != STILLS) | stills)
        rows = table[wanted].sort_values(["source", "clip", "frame", "track"], ignore_index=True)
        return self.only(rows)

    def only(self, rows: pd.DataFrame) -> "Index":
        return replace(self, table=rows)

    def clips(self) -> Iterator[tuple[str, Clip, Frames]]:
        """Each clip's name, masks and frames, in the table's order."""
        regions = _grouped(self.ignored, "source", "image", "frame")
        for (source, name), rows in _grouped(self.table, "source", "clip").items():
            if source not in self._roots:
                self._roots[source] = self.sources[source].folder()
            images = {row.frame: row.image for row in rows}
            places = ((source, image, frame) for frame, image in images.items())
            ignored = [row for place in places for row in regions.get(place, ())]
            paths = {frame: self._roots[source] / image for frame, image in images.items()}
            first = next(iter(paths.values()))
            is_video = first.suffix.lower() in VIDEO_SUFFIXES
            frames = (
                Frames.open(first).renumbered({n: n for n in paths}) if is_video else Frames(paths)
            )
            yield name, Clip(_masks(rows), _masks(ignored)), frames

    @contextmanager
    def unpacked(self, split: str) -> Iterator["Index"]:
        """With a split's frames from videos as temporary files, since training reads at random."""
        table = self.table.copy()
        is_packed = table["image"].str.lower().str.endswith(VIDEO_SUFFIXES, na=False)
        packed = table[is_packed & (table["split"] == split)]
        with tempfile.TemporaryDirectory() as scratch:

            def unpack(clip: tuple[str, Clip, Frames]) -> tuple[str, str]:
                name, _, frames = clip
                folder = tempfile.mkdtemp(dir=scratch)
                for frame in frames.numbers:
                    frames.save(frame, Path(folder), f"{frame}.png")
                frames.forget()
                return name, folder

            folders = dict(side_by_side(unpack, self.only(packed).clips()))
            files = (f"{folders[row.clip]}/{row.frame}.png" for row in packed.itertuples())
            table.loc[packed.index, "image"] = list(files)
            yield self.only(table)

    def counts(self) -> dict[str, dict[str, dict[str, int]]]:
        """Video masks by class and split. A triplet is a mask that its track has on both sides."""
        counts: dict[str, dict[str, dict[str, int]]] = {}
        video = self.table[self.table["source"] != STILLS]
        for (category, split), rows in video.groupby(["category", "split"]):
            lengths = rows.groupby(["clip", "track"]).size()
            counts.setdefault(category, {})[split] = {
                "masks": len(rows),
                "triplets": int((lengths - 2).clip(lower=0).sum()),
                "with_frame": int(rows["image"].notna().sum()),
            }
        return counts


def _grouped(table: pd.DataFrame, *columns: str) -> dict[tuple[Any, ...], list[Any]]:
    """In one pass, as pandas spends milliseconds on each group."""
    groups: dict[tuple[Any, ...], list[Any]] = {}
    key = attrgetter(*columns)
    for row in table.itertuples():
        groups.setdefault(key(row), []).append(row)
    return groups


def _masks(rows: Iterable[Any]) -> tuple[Mask, ...]:
    return tuple(
        Mask(row.frame, row.track, row.category, Rle(row.height, row.width, row.counts))
        for row in rows
    )


def index_rows(
    root: Path, source: str, clip: str, masks: Iterable[Mask], images: Frames
) -> Iterator[dict[str, Any]]:
    """A clip's rows, all in train until they are split. Broken masks stay in, for validation."""
    frames: dict[int, dict[str, Any]] = {}
    for mask in masks:
        if mask.frame in images and mask.frame not in frames:
            own, (height, width) = images.sources[mask.frame], images.size(mask.frame)
            path = own.video if isinstance(own, Shown) else own
            assert isinstance(path, Path)
            image = path.relative_to(root).as_posix()
            frames[mask.frame] = {"image": image, "image_height": height, "image_width": width}
        try:
            shape = {"fault": "", "area": mask.rle.area(), **mask.rle.box()._asdict()}
        except ValueError as error:
            shape = {"fault": str(error), "area": -1}
        yield {
            "source": source,
            "clip": clip,
            "split": "train",
            "frame": mask.frame,
            "track": mask.track,
            "category": mask.category,
            "height": mask.rle.height,
            "width": mask.rle.width,
            "counts": mask.rle.counts,
            "place": Path(mask.place).relative_to(root).as_posix(),
            **shape,
            **frames.get(mask.frame, {}),
        }


def index_table(rows: Iterable[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=list(COLUMNS)).astype(COLUMNS)

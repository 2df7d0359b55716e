"""The file beside each output, which lists its masks. A filled mask's stamp is its entry there."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from masktween.formats.stored import read_stored
from masktween.labels import MANUAL, Box, Clip, Key, Mask
from masktween.storage import content_digest, whole, write_text

SUFFIX = ".provenance"  # not .json, which other tools would take for labels


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Entry(_Strict):
    origin: str = MANUAL
    confidence: Annotated[float, Field(ge=0, le=1)] | None = None
    frame: int
    id: str
    pixels: str  # their digest
    box: Box | None = None
    keyframes: tuple[str, ...] = ()  # the digests of those that it was filled from
    prompt: Box | None = None  # the box that it was filled from
    accepted: bool = False


class Page(_Strict):
    """One clip, under the ids that the output has."""

    name: str
    masks: list[Entry] = []
    deleted: list[Key] = []
    exits: list[Key] = []
    names: dict[str, tuple[str, str]] = {}  # the id and class that a track really has


class Ledger(_Strict):
    version: Literal[1]
    output: str  # its digest, as it was written
    clips: list[Page]

    def page(self, name: str, is_alone: bool) -> Page | None:
        """A lone clip is often named after its file, and so renamed with it."""
        if is_alone and len(self.clips) == 1:
            return self.clips[0]
        return next((page for page in self.clips if page.name == name), None)


def _entry_of(mask: Mask, box: Box | None = None, accepted: bool = False) -> Entry:
    return Entry(
        origin=mask.origin,
        confidence=None if mask.is_manual else round(mask.confidence, 4),
        frame=mask.frame,
        id=mask.track,
        pixels=mask.rle.digest(),
        box=box,
        keyframes=mask.basis.keyframes,
        prompt=mask.basis.box,
        accepted=accepted,
    )


def page_of(clip: Clip, names: dict[str, tuple[str, str]]) -> Page:
    """Masks are listed only once some are filled: until then, deleting one means nothing."""
    is_filled = clip.deleted or not all(mask.is_manual for mask in clip.masks)
    masks = sorted(clip.masks if is_filled else (), key=lambda mask: mask.key)
    return Page(
        name=clip.name,
        masks=[_entry_of(mask, mask.rle.box(), mask.is_accepted) for mask in masks],
        deleted=sorted(clip.deleted),
        exits=sorted(clip.exits),
        names=names,
    )


def with_stamp(mask: Mask) -> Mask:
    """Whether it is accepted is no part of a stamp, but a checkbox beside it."""
    stamp = "" if mask.is_manual else _entry_of(mask).model_dump_json(exclude_defaults=True)
    return mask if stamp == mask.stamp else replace(mask, stamp=stamp)


def stamp_of(mask: Mask) -> Entry | None:
    """None also where a person has typed over it, or copied the mask to another frame."""
    try:
        entry = Entry.model_validate_json(mask.stamp) if mask.stamp else None
    except ValidationError:
        return None
    return entry if entry and entry.frame == mask.frame else None


def ledger_path(output: Path) -> Path:
    return Path(f"{output.resolve()}{SUFFIX}")


def _paths(output: Path) -> tuple[Path, Path]:
    """Of its ledger, and of one that waits to take that one's place."""
    path = ledger_path(output)
    return path, path.with_name(f".{path.name}")


def read_ledger(output: Path) -> Ledger | None:
    path, pending = _paths(output)
    if pending.is_file() and output.exists():
        ledger = read_stored(pending, Ledger)
        if ledger.output == content_digest(output):
            return ledger
    return read_stored(path, Ledger) if path.is_file() else None


@contextmanager
def with_ledger(output: Path, pages: Sequence[Page]) -> Iterator[Path]:
    """Like `whole`. No rename moves two files, so the new ledger waits under another name.

    If the program dies in between, its digest tells readers whether the waiting one is true.
    """
    path, pending = _paths(output)
    with whole(output, replaces_folder=True) as draft:
        yield draft
        ledger = Ledger(version=1, output=content_digest(draft), clips=list(pages))
        if pending.is_file() and (left := read_ledger(output)):
            write_text(path, left.model_dump_json(exclude_defaults=True) + "\n")
        write_text(pending, ledger.model_dump_json(exclude_defaults=True) + "\n")
    pending.replace(path)

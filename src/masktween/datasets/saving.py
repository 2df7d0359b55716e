"""Write labels to a file, a folder, or a folder of those, whole and with their provenance."""

import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from masktween.datasets.loading import Labels
from masktween.datasets.output import Output
from masktween.formats import cvat
from masktween.formats.catalog import FORMATS
from masktween.formats.document import ACCEPTED, STAMP, TRACK, Document
from masktween.formats.fitting import fitted
from masktween.labels import Clip
from masktween.provenance.ledger import ledger_path, page_of, read_ledger, with_ledger, with_stamp
from masktween.storage import unused, whole

_ALIASES_TOLD = 3


def save(labels: Labels, output: Output) -> list[str]:
    """Return what the user should know: what was left out or renamed, and what to do next."""
    notes: list[str] = []
    plan, lost = output.plan(labels), Counter[str]()
    with _backed_up(output.path, notes):
        if "" in plan:
            _write(plan[""], output.path, output.is_addition, lost, notes)
        else:
            with with_ledger(output.path, []) as draft:
                for name, document in plan.items():
                    _write(document, draft / name, output.is_addition, lost, notes)
    formats = {document.format for document in plan.values()}
    if lost:
        told = ", ".join(f"{count:,} {what}" for what, count in lost.items())
        notes.insert(0, f"not carried into {' and '.join(sorted(formats))}: {told}")
    if formats & {cvat.VIDEO, cvat.IMAGES}:
        notes.append(
            f"before uploading, give each CVAT label the text attributes {TRACK} and {STAMP}, "
            f"and the checkbox {ACCEPTED}"
        )
    return notes


@contextmanager
def _backed_up(path: Path, notes: list[str]) -> Iterator[None]:
    """A file that masktween did not write may be someone's only copy."""
    if not path.is_file() or not path.stat().st_size or read_ledger(path):
        yield
        return
    with whole(old := unused(path, "bak")) as draft:
        shutil.copy2(path, draft)
    try:
        yield
    finally:
        if old.read_bytes() == path.read_bytes():
            old.unlink()
    notes += [f"the file that was there is kept as {old}"] * old.exists()


def _write(
    document: Document, path: Path, is_addition: bool, lost: Counter[str], notes: list[str]
) -> None:
    fit, misfits = fitted(document)
    pages = []
    for clip, own in zip(document.clips, fit.clips, strict=True):
        classes = clip.classes()
        names = {new: (track, classes.get(track, "")) for track, (new, _) in own.aliases.items()}
        pages.append(page_of(own, names))
        if own.aliases and document.native is None and len(notes) < _ALIASES_TOLD:
            track, (new, category) = next(iter(own.aliases.items()))
            notes.append(
                f"{document.format} cannot hold the id or class of {len(own.aliases):,} tracks of "
                f"{clip.name}: {classes[track]} {track} became {category or classes[track]} {new}; "
                f"{ledger_path(path).name} keeps their own"
            )
    lost += misfits + (
        document.extras if document.native is None and not is_addition else Counter()
    )
    clips = [replace(clip, masks=tuple(map(with_stamp, clip.masks))) for clip in fit.clips]
    if is_addition:  # a mask that came from a file has a place in it
        clips = [
            replace(c, masks=tuple(m for m in c.masks if not m.place), ignored=(), boxes=())
            for c in clips
        ]
    with with_ledger(path, pages) as draft:
        written = replace(fit, clips=tuple(clips), is_addition=is_addition)
        FORMATS[document.format].write(written, draft)


def write_clip(path: Path, clip: Clip, format: str | None = None) -> list[str]:
    return save(Labels([Document("", (clip,))], [""]), Output(path, format))

"""Read a label file or a whole data set, with its provenance and a track for every mask."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from masktween.datasets.finding import label_paths
from masktween.datasets.footage import frames_of
from masktween.errors import InputError
from masktween.formats import cvat, labelme
from masktween.formats.catalog import read_document
from masktween.formats.document import Document, check_sound, check_unique
from masktween.formats.frames import Frames
from masktween.labels import Boxed, Clip, Size
from masktween.labels.linking import link
from masktween.provenance.ledger import Ledger, Page, page_of, read_ledger
from masktween.provenance.restoring import restored

_DOUBTS_TOLD = 5


@dataclass(frozen=True)
class Labels:
    documents: Sequence[Document]
    names: Sequence[str]  # of the documents in their data set; one "" for a lone file
    notes: list[str] = field(default_factory=list)
    unrecorded: set[str] = field(default_factory=set)  # filled clips whose ledger is lost

    @property
    def clips(self) -> list[Clip]:
        return [clip for document in self.documents for clip in document.clips]

    def with_clips(self, clips: Sequence[Clip]) -> "Labels":
        rest = iter(clips)
        documents = [replace(d, clips=tuple(next(rest) for _ in d.clips)) for d in self.documents]
        return replace(self, documents=documents)

    def named(self, clip: Clip, others: "Labels") -> Clip | None:
        """Its clip that stands for `clip` of `others`."""
        if len(self.clips) == len(others.clips) == 1:
            return self.clips[0]
        return next((own for own in self.clips if own.name == clip.name), None)

    def footage(self, root: Path) -> Iterator[tuple[Clip, Frames | None]]:
        is_alone = len(self.clips) == 1
        for document in self.documents:
            masks = None if document.format == labelme.NAME else document.path
            for clip in document.clips:
                yield clip, frames_of(root, clip, is_alone, masks)


def load(
    path: Path, frames: Path | None = None, previous: Path | None = None, *, is_strict: bool = True
) -> Labels:
    """`previous` is an earlier output, from which these labels came by way of another tool.

    Unless `is_strict`, broken and repeated masks are left in, for validation to name them all.
    """
    paths = label_paths(path)

    def size_of(clip: Clip) -> Size | None:
        found = frames_of(frames, clip, len(paths) == 1) if frames else None
        return found.size(found.numbers[0]) if found else None

    documents = [read_document(own, size_of) for own in paths.values()]
    labels = Labels(documents, list(paths))
    if not labels.clips:
        raise InputError(f"{path}: lists no frames")
    is_alone = len(labels.clips) == 1
    earlier, clips = _earlier(previous) if previous else None, []
    for (name, own), document in zip(paths.items(), documents, strict=True):
        is_nested = own.name == "instances"  # Datumaro's dialect is written as the folder above
        ledger = read_ledger(own) or (read_ledger(own.parent) if is_nested else None)
        for clip in document.clips:
            page = ledger.page(clip.name, len(document.clips) == 1) if ledger else None
            clip = replace(clip, name=_name(name, clip, document, len(paths)))
            if earlier:
                page = earlier.page(clip.name, is_alone) or page
            clips.append(_settled(clip, page, document, labels, is_strict))
    repeats = Counter(clip.name for clip in clips)
    clips = [
        c
        if repeats[c.name] == 1
        else replace(
            c, name=f"{c.name}-{n}", listing=c.listing._replace(homes=(*c.listing.homes, c.name))
        )
        for n, c in enumerate(clips, 1)
    ]
    if (
        earlier
        and len(clips) + len(earlier.clips) > 2
        and not repeats.keys() & {p.name for p in earlier.clips}
    ):
        raise InputError(f"{previous}: has no clip of the same name as one in {path}")
    documents = [
        replace(one, before=[clip.renamed(clip.aliases) for clip in one.clips])
        for one in labels.with_clips(clips).documents
    ]
    return replace(labels, documents=documents)


def read_clip(path: Path) -> Clip:
    clips = load(path).clips
    if len(clips) > 1:
        raise InputError(f"{path}: holds {len(clips)} clips, and one was expected")
    return clips[0]


def _name(in_set: str, clip: Clip, document: Document, documents: int) -> str:
    """In a data set, a file of one clip gives it its name, as that is what pairs it with frames."""
    if documents == 1 and not (in_set and clip.name == document.path.stem):
        return clip.name
    return in_set if len(document.clips) == 1 else clip.name


def _settled(
    clip: Clip, page: Page | None, document: Document, labels: Labels, is_strict: bool
) -> Clip:
    if is_strict or page or not all(mask.track and not mask.stamp for mask in clip.masks):
        check_sound(clip.masks + clip.ignored)
    if page and document.format == cvat.VIDEO and clip.exits:
        page = page.model_copy(update={"exits": []})  # the file's own are newer
    clip = restored(clip, page)
    if not page and not all(mask.is_manual for mask in clip.masks):
        labels.unrecorded.add(clip.name)
    clip = _linked(clip, labels.notes)
    drawn = {mask.key for mask in clip.masks if mask.is_manual}
    masks = tuple(mask for mask in clip.masks if mask.is_manual or mask.key not in drawn)
    if is_strict:
        check_unique(masks)
    return replace(clip, masks=masks, deleted=clip.deleted - drawn)


def _linked(clip: Clip, notes: list[str]) -> Clip:
    loose = sum(not mask.track for mask in clip.masks)
    if not loose and all(one.track for one in clip.boxes):
        return clip
    objects = [Boxed(m.frame, m.track, m.category, m.rle.box()) for m in clip.masks]
    tracks, doubts = link(objects, [mask.key for mask in clip.masks if not mask.is_manual])
    masks = tuple(
        m if m.track else replace(m, track=t) for m, t in zip(clip.masks, tracks, strict=True)
    )
    if loose:
        made = len(
            {track for mask, track in zip(clip.masks, tracks, strict=True) if not mask.track}
        )
        notes.append(
            f"{clip.name}: {loose:,} masks had no id, and were linked into {made:,} tracks"
        )
    notes += [f"{clip.name}: ambiguous: {doubt}" for doubt in doubts[:_DOUBTS_TOLD]]
    if len(doubts) > _DOUBTS_TOLD:
        notes.append(f"{clip.name}: {len(doubts) - _DOUBTS_TOLD:,} more links are ambiguous")
    objects = [one._replace(track=track) for one, track in zip(objects, tracks, strict=True)]
    tracks = link([*clip.boxes, *objects], [one[:2] for one in objects]).tracks
    boxes = tuple(one._replace(track=track) for one, track in zip(clip.boxes, tracks, strict=False))
    return replace(clip, masks=masks, boxes=boxes, is_linked=True)


def _earlier(previous: Path) -> Ledger:
    """What an output held when it was written."""
    labels, pages = load(previous), []
    for document in labels.documents:
        ledger = read_ledger(document.path) or read_ledger(previous)
        for clip, as_read in zip(document.clips, document.as_read, strict=True):
            page = ledger and ledger.page(as_read.name, len(document.clips) == 1)
            pages.append((page or page_of(clip, {})).model_copy(update={"name": clip.name}))
    if not any(page.masks for page in pages):
        raise InputError(
            f"{previous}: nothing says which of its masks were filled; "
            "give an output of fill, with its .provenance file beside it"
        )
    return Ledger(version=1, output="", clips=pages)

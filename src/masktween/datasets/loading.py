"""Read a label file or a whole data set, with its provenance and a track for every mask."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

from masktween.datasets.finding import label_paths
from masktween.datasets.footage import frames_of
from masktween.datasets.identities import Classes, linked
from masktween.errors import InputError
from masktween.formats import cvat, labelme, naming
from masktween.formats.catalog import read_document
from masktween.formats.document import Document, check_sound, check_unique
from masktween.formats.frames import Frames
from masktween.labels import Clip, Size
from masktween.provenance.ledger import Ledger, Page, page_of, read_ledger
from masktween.provenance.restoring import is_about, restored


@dataclass(frozen=True)
class Labels:
    documents: Sequence[Document]
    names: Sequence[str]  # of the documents in their data set; one "" for a lone file
    notes: list[str] = field(default_factory=list)
    unrecorded: set[str] = field(default_factory=set)  # filled clips whose ledger is lost

    @cached_property
    def clips(self) -> list[Clip]:
        return [clip for document in self.documents for clip in document.clips]

    def with_clips(self, clips: Sequence[Clip]) -> "Labels":
        rest = iter(clips)
        documents = [replace(d, clips=tuple(next(rest) for _ in d.clips)) for d in self.documents]
        return replace(self, documents=documents)

    def updated(self, clips: Mapping[str, Clip], footage: dict[str, Frames]) -> "Labels":
        """With some clips replaced, and the frames by which writers name files; both by name."""
        own = self.with_clips([clips.get(clip.name, clip) for clip in self.clips])
        return replace(own, documents=[replace(one, footage=footage) for one in own.documents])

    def named(self, clip: Clip, others: "Labels") -> Clip | None:
        """Its clip that stands for `clip` of `others`."""
        if len(self.clips) == len(others.clips) == 1:
            return self.clips[0]
        return self._by_name.get(clip.name)

    @cached_property
    def _by_name(self) -> dict[str, Clip]:
        return {clip.name: clip for clip in self.clips}

    def footage(self, root: Path) -> Iterator[tuple[Clip, Frames | None]]:
        """For labels in a folder of a data set, the same folder of `root` is tried first."""
        homes = [PurePosixPath(name).parents[:-1] if name else () for name in self.names]
        within = Counter(
            h for own, d in zip(homes, self.documents, strict=True) for h in own for _ in d.clips
        )
        stems = Counter(naming.stem(one) for c in self.clips for one in c.listing.names.values())
        for own, document in zip(homes, self.documents, strict=True):
            masks = None if document.format == labelme.NAME else document.path
            places = [(root / home, within[home] == 1) for home in own if (root / home).is_dir()]
            for clip in document.clips:
                tries = (*places, (root, len(self.clips) == 1))
                names = clip.listing.names.values()
                is_distinct = bool(names) and all(stems[naming.stem(one)] == 1 for one in names)
                found = (
                    frames_of(at, clip, is_alone, masks, is_distinct) for at, is_alone in tries
                )
                yield clip, next(filter(None, found), None)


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
    is_alone, classes = len(labels.clips) == 1, Classes()
    earlier, clips = _earlier(previous) if previous else None, []
    for (name, own), document in zip(paths.items(), documents, strict=True):
        is_nested = own.name == "instances"  # Datumaro's dialect is written as the folder above
        ledger = read_ledger(own) or (read_ledger(own.parent) if is_nested else None)
        for clip in document.clips:
            page = ledger.page(clip.name, len(document.clips) == 1) if ledger else None
            listing = clip.listing._replace(homes=(*clip.listing.homes, clip.name, name))
            called = _name(name, clip, document, len(paths)).encode(errors="replace").decode()
            clip = replace(clip, name=called, listing=listing)
            given = earlier.page(clip.name, is_alone) if earlier else None
            if given and not is_about(given, clip):
                raise InputError(f"{own}: no mask of {clip.name} is as it was in {previous}")
            page = given or (page if page and is_about(page, clip) else None)
            clips.append(classes.given(_settled(clip, page, document, labels, is_strict), own))
    if earlier and not any(earlier.page(clip.name, is_alone) for clip in clips):
        raise InputError(f"{previous}: has no clip of the same name as one in {path}")
    documents = [
        replace(one, before=[clip.renamed(clip.aliases) for clip in one.clips])
        for one in labels.with_clips(_told_apart(clips)).documents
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


def _told_apart(clips: list[Clip]) -> list[Clip]:
    repeats = Counter(clip.name for clip in clips)
    for at, clip in enumerate(clips):
        if repeats[clip.name] > 1:
            clips[at] = replace(clip, name=f"{clip.name}-{at + 1}")
    return clips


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
    clip = linked(clip, labels.notes)
    drawn = {mask.key for mask in clip.masks if mask.is_manual}
    masks = tuple(mask for mask in clip.masks if mask.is_manual or mask.key not in drawn)
    if is_strict:
        check_unique(masks)
    return replace(clip, masks=masks, deleted=clip.deleted - drawn)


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

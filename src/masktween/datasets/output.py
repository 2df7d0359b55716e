"""Where labels go: whether that is safe, in which format, and under which names."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from masktween.datasets.loading import Labels
from masktween.errors import InputError
from masktween.formats import davis, mots_png, mots_text
from masktween.formats.catalog import FORMATS
from masktween.formats.document import Document
from masktween.formats.fitting import is_mots
from masktween.labels import Clip
from masktween.provenance.ledger import read_ledger
from masktween.storage import content_digest

_OTHER_NAMES = {"youtube-vos": davis.NAME, "coco-video": "coco", "mots-text": mots_text.NAME}
_HARMLESS = {".DS_Store", "Thumbs.db", "desktop.ini"}
_UNSAFE = re.compile(r'^\.|[\x00-\x1f\\:*?"<>|]')


@dataclass(frozen=True)
class Output:
    path: Path
    format: str | None = None  # unset: by the suffix, and the input's where that fits
    is_addition: bool = False  # only the masks that no file has yet

    def check(self, *inputs: Path | None) -> None:
        """Refuse, before any work, an output that would destroy something."""
        self._formats()
        check_apart(self.path, inputs)
        if not self.path.exists():
            return
        if self.path.is_dir() != self._is_folder or not (self.path.is_dir() or self.path.is_file()):
            raise InputError(f"{self.path}: is not a {'folder' if self._is_folder else 'file'}")
        ledger = read_ledger(self.path)
        if ledger and ledger.output != content_digest(self.path) and self._holds_anything():
            raise InputError(
                f"{self.path}: was changed since masktween wrote it, and that would be lost; "
                "give it as the input, or name a new output"
            )
        if self.path.is_dir() and self._holds_anything() and (not ledger or _has_hidden(self.path)):
            raise InputError(
                f"{self.path}: holds files that are not masktween's; name a new folder"
            )

    def _holds_anything(self) -> bool:
        if self.path.is_file():
            return self.path.stat().st_size > 0
        return any(path.name not in _HARMLESS for path in self.path.iterdir())

    @property
    def _is_folder(self) -> bool:
        return not any(self.path.suffix.lower() in one.suffixes for one in FORMATS.values())

    def _formats(self) -> list[str]:
        """Those that it could be in, the usual one first."""
        suffix, name = self.path.suffix.lower(), _OTHER_NAMES.get(self.format or "", self.format)
        if name not in (None, "cvat", *FORMATS):
            raise InputError(f"unknown format {name!r}; choose from {', '.join(FORMATS)}")
        named = [
            one
            for one in FORMATS
            if name in (None, one) or (name == "cvat" and one.startswith(name))
        ]
        if self._is_folder and suffix[1:].isalpha() and not self.path.is_dir() and not name:
            raise InputError(
                f"{self.path}: an output ends in .txt, .json, .xml or .zip, or is a folder"
            )
        fitting = [one for one in named if self._is_folder or suffix in FORMATS[one].suffixes]
        if not fitting:
            kinds = " or ".join(FORMATS[named[0]].suffixes) or "a folder with no suffix"
            raise InputError(f"{self.path}: the format {name} is written to {kinds}")
        return fitting

    def format_for(self, document: Document, is_set: bool) -> str:
        choices = self._formats()
        if self._is_folder and not self.format and not is_set:
            choices = [one for one in choices if not FORMATS[one].suffixes]
        if document.format in choices:
            return document.format
        if self._is_folder and not self.format:
            are_few = all(len(clip.tracks()) < davis.VOID for clip in document.clips)
            return (
                davis.NAME if are_few and not all(map(is_mots, document.clips)) else mots_png.NAME
            )
        return choices[0]

    def plan(self, labels: Labels) -> dict[str, Document]:
        """What is written, by its name in the folder; "" if it is the output itself."""
        if not self._is_folder:
            name, first = self.format_for(labels.documents[0], False), labels.documents[0]
            if len(labels.clips) > 1 and not FORMATS[name].holds_many:
                raise InputError(
                    f"{self.path}: holds one clip, and there are {len(labels.clips)}; "
                    f"name a folder, with --format {name}"
                )
            is_same = len(labels.documents) == 1 and first.format == name
            return {"": first if is_same else _converted(labels.documents, labels.clips, name)}
        parts: list[tuple[str, Document]] = []
        for own, document in zip(labels.names, labels.documents, strict=True):
            name = self.format_for(document, bool(own))
            if document.format == name:
                parts.append((own or document.clips[0].name, document))
            else:
                clip, *rest = document.clips  # the file's losses are counted once, with this one
                parts.append((clip.name, _converted([document], [clip], name)))
                parts += [(c.name, Document(name, (c,), footage=document.footage)) for c in rest]
        if len(parts) == 1 and not labels.names[0] and not FORMATS[parts[0][1].format].suffixes:
            return {"": parts[0][1]}
        return dict(_with_file_names(parts))


def check_apart(out: Path, others: Iterable[Path | None]) -> None:
    for other in filter(None, others):
        for path in out, other:
            with suppress(FileNotFoundError):
                path.stat()  # a loop of links is an OSError here, and a RuntimeError below
        is_same = out.exists() and other.exists() and out.samefile(other)
        if is_same or other.resolve().is_relative_to(out.resolve()):
            raise InputError(f"{other}: would be overwritten by {out}; name a new output")


def _has_hidden(folder: Path) -> bool:
    """Such as a repository, which no digest takes in."""
    return any(path.name not in _HARMLESS for path in folder.rglob(".*"))


def _converted(sources: Sequence[Document], clips: Sequence[Clip], name: str) -> Document:
    extras = sum((one.extras for one in sources), Counter[str]())
    footage = {clip: frames for one in sources for clip, frames in one.footage.items()}
    return Document(name, tuple(clips), extras=extras, footage=footage)


def _with_file_names(parts: list[tuple[str, Document]]) -> Iterator[tuple[str, Document]]:
    """A clip's name comes from a label file, and so must not lead out of the folder."""
    taken: set[PurePosixPath] = set()
    folders: set[PurePosixPath] = set()
    for number, (name, document) in enumerate(parts, 1):
        steps = [_UNSAFE.sub("_", one)[:60] for one in name.split("/")[-3:] if one]
        safe = "/".join(steps) or "clip"
        while (own := PurePosixPath(safe.lower())) in folders or not taken.isdisjoint(
            (own, *own.parents)
        ):
            safe = f"{number}-{safe}"
        taken.add(own)
        folders.update(own.parents)
        suffixes, suffix = FORMATS[document.format].suffixes, document.path.suffix.lower()
        yield safe + (suffix if suffix in suffixes else "".join(suffixes[:1])), document

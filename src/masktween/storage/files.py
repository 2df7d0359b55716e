"""Listing and hashing files, and writing them whole."""

import ctypes
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from masktween.errors import InputError

_LITTER = {"Thumbs.db", "desktop.ini", "__MACOSX", "__pycache__"}
_HERE, _SWAP = -100, 2  # AT_FDCWD; RENAME_EXCHANGE and RENAME_SWAP


def is_litter(name: str) -> bool:
    """Whether a file manager, editor or interpreter left this behind."""
    return name.startswith(".") or name in _LITTER


def listing(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    names = sorted(entry.name for entry in os.scandir(folder))
    return [folder / name for name in names if not is_litter(name)]


def files_under(folder: Path) -> Iterator[Path]:
    """Every file, in a fixed order. Links are followed, as data sets are often pieced together."""
    for path in listing(folder):
        if not path.is_dir():
            yield path
        elif not (path.is_symlink() and folder.resolve().is_relative_to(path.resolve())):
            yield from files_under(path)


def digest(folder: Path, files: Iterable[Path] | None = None) -> str:
    """SHA-256 of the files' names within `folder` and their contents."""
    whole = hashlib.sha256()
    for path in files_under(folder) if files is None else files:
        content = bytes.fromhex(content_digest(path))
        whole.update(os.fsencode(path.relative_to(folder).as_posix()) + b"\0" + content)
    return whole.hexdigest()


def content_digest(path: Path) -> str:
    """Of a file or a folder, whatever its own name."""
    if path.is_dir():
        return digest(path)
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def value_digest(value: object) -> str:
    """Of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def code_digest() -> str:
    """Of the installed package, which caches and version numbers cannot see into."""
    return digest(Path(__file__).parents[1])


@contextmanager
def whole(path: Path, *, replaces_folder: bool = False) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block ends well.

    A file replaces a file. A folder replaces only an empty folder, unless `replaces_folder`.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".masktween-") as scratch:
        draft = Path(scratch, path.name)
        yield draft
        if draft.is_file():
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if path.is_file():
                shutil.copymode(path, draft)
        if replaces_folder and draft.is_dir() and path.is_dir():
            _exchange(draft, path)
        else:
            draft.replace(path)


def _exchange(draft: Path, folder: Path) -> None:
    """In one step on Linux and macOS. Elsewhere the old folder stands aside for a moment."""
    libc: Any = ctypes.CDLL(None) if os.name == "posix" else None
    ours, theirs = os.fsencode(draft), os.fsencode(folder)
    if hasattr(libc, "renameat2") and not libc.renameat2(_HERE, ours, _HERE, theirs, _SWAP):
        return
    if hasattr(libc, "renamex_np") and not libc.renamex_np(ours, theirs, _SWAP):
        return
    aside = folder.rename(unused(folder, "old"))
    draft.rename(folder)
    aside.rename(draft)


def unused(path: Path, ending: str) -> Path:
    """A free name beside `path`."""
    names = (path.with_name(f"{path.name}.{number}.{ending}") for number in count(1))
    return next(name for name in names if not name.exists())


def write_text(path: Path, text: str) -> None:
    with whole(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")

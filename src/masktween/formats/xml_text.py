"""An XML file, or the one in a zip archive. No other member is read, and none is extracted."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from defusedxml import DTDForbidden
from defusedxml import ElementTree as defused

from masktween.errors import InputError
from masktween.formats.text import MAX_BYTES, check_file
from masktween.storage import is_litter

_MAX_DEPTH, _MAX_ELEMENTS = 32, 5_000_000
_MAX_EXPANSION, _HARMLESS_BYTES = 300, 1 << 24


def read_xml(path: Path) -> Element:
    check_file(path)
    try:
        # Entities can be declared only before the root, so the slow, safe parser stops there.
        with _opened(path) as file:
            next(defused.iterparse(file, ("start",), forbid_dtd=True))
        with _opened(path) as file:
            return _parsed(file)
    except DTDForbidden as error:
        raise InputError(f"{path}: has a DOCTYPE, which CVAT never writes; remove it") from error
    except ValueError as error:
        raise InputError(f"{path}: cannot read the XML: {error}") from error
    except (SyntaxError, LookupError) as error:
        raise InputError(f"{path}: not valid XML: {error}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        raise InputError(f"{path}: cannot read the archive: {error}") from error


def _parsed(file: IO[bytes]) -> Element:
    depth, events = 0, ElementTree.iterparse(file, ("start", "end"))
    root: Element = next(events)[1]
    for number, (event, _) in enumerate(events):
        depth += 1 if event == "start" else -1
        if depth >= _MAX_DEPTH:
            raise ValueError(f"it is nested past the limit of {_MAX_DEPTH} levels")
        if number > 2 * _MAX_ELEMENTS:
            raise ValueError(f"it is past the limit of {_MAX_ELEMENTS:,} elements")
    return root


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    with path.open("rb") as file:
        if file.peek(2)[:2] != b"PK":
            yield file
            return
        with zipfile.ZipFile(file) as archive, archive.open(_member(archive, path)) as member:
            yield member


def _member(archive: zipfile.ZipFile, path: Path) -> zipfile.ZipInfo:
    found = [
        one
        for one in archive.infolist()
        if one.filename.lower().endswith(".xml")
        and not any(map(is_litter, one.filename.split("/")))
    ]
    if len(found) != 1:
        raise InputError(
            f"{path}: holds {len(found)} XML files, and CVAT's export has one; "
            "unzip it, and give the folder"
        )
    (member,) = found
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(f"{path}: its compression is unusual; unzip it, and give the XML file")
    if member.file_size > min(
        max(_MAX_EXPANSION * member.compress_size, _HARMLESS_BYTES), MAX_BYTES
    ):
        raise InputError(
            f"{path}: expands past the limit of {_MAX_EXPANSION} times its size, "
            f"or of {MAX_BYTES >> 30} GiB"
        )
    return member


def write_xml(path: Path, root: Element) -> None:
    ElementTree.indent(root)
    tree = ElementTree.ElementTree(root)
    if path.suffix.lower() != ".zip":
        tree.write(path, "utf-8", xml_declaration=True)
        return
    member = zipfile.ZipInfo("annotations.xml")
    member.compress_type, member.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
    with zipfile.ZipFile(path, "w") as archive, archive.open(member, "w") as file:
        tree.write(file, "utf-8", xml_declaration=True)

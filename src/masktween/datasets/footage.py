"""Find the frames of a clip among a data set's folders and videos."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from masktween.datasets.finding import FRAME_FOLDERS, RESOLUTIONS
from masktween.errors import InputError
from masktween.formats import naming
from masktween.formats.frames import VIDEO_SUFFIXES, Frames, images_in
from masktween.labels import Clip
from masktween.storage import listing


def frames_of(
    root: Path, clip: Clip, is_alone: bool, labels: Path | None = None, is_distinct: bool = False
) -> Frames | None:
    """None if `root` has none for it. `labels` is a folder whose images are masks.

    `is_distinct` says that no other clip's images have the same names, so any folder may hold them.
    """
    if not root.exists():
        raise InputError(f"{root}: no such folder or video file")
    homes = sorted((clip.name, *clip.listing.homes), key=lambda name: "/" not in name)
    known = (*_folders_named(clip), *homes, naming.base(clip.name))
    names = [name for name in dict.fromkeys(known) if _is_inside(name)]
    is_own = is_alone or (root.stem if root.is_file() else root.resolve().name) in map(
        naming.base, names
    )
    if root.is_file():
        return Frames.open(root) if is_own else None
    for place, is_named in _places(root, names, is_own):
        if place.is_file():
            return Frames.open(place)
        is_possible = (is_named or is_distinct) and place != labels
        if is_possible and place.is_dir() and (images := images_in(place)):
            if frames := _by_name(images, clip):
                return frames
            if is_named:
                return Frames.open(place)
    return None


def _folders_named(clip: Clip) -> list[str]:
    first = next(iter(clip.listing.names.values()), "").replace("\\", "/")
    return [folder, naming.base(folder)] if (folder := first.rpartition("/")[0]) else []


def _is_inside(name: str) -> bool:
    """Label files name folders, and none of those may lead out of the frames' own."""
    path = PurePosixPath(name)
    is_plain = name.isprintable() and all(len(part.encode()) < 240 for part in path.parts)
    return (
        is_plain and 0 < len(path.parts) < 9 and not path.is_absolute() and ".." not in path.parts
    )


def _places(root: Path, names: list[str], is_own: bool) -> Iterator[tuple[Path, bool]]:
    """Where to look, and whether frames there must be this clip's."""
    inner = (*FRAME_FOLDERS, *(f"JPEGImages/{one}" for one in RESOLUTIONS), "")
    bases = [root / name for name in inner if (root / name).is_dir()]
    yield root, is_own
    for name in names:
        for base in bases:
            yield from ((place, True) for place in _at(base / name))
            videos = (base / f"{name}{end}" for one in VIDEO_SUFFIXES for end in (one, one.upper()))
            yield from ((video, True) for video in videos)
    for base in bases:
        yield from ((place, is_own) for place in (_at(base) if is_own else [base]))


def _at(folder: Path) -> Iterator[Path]:
    if folder.is_dir():
        yield from (folder / name for name in FRAME_FOLDERS)
        videos = [path for path in listing(folder) if path.suffix.lower() in VIDEO_SUFFIXES]
        yield from videos if len(videos) == 1 else ()
        yield folder


def _by_name(images: list[Path], clip: Clip) -> Frames | None:
    """The files that the labels name and, where those are a series, the rest of it."""
    frames = {naming.stem(name): frame for frame, name in clip.listing.names.items()}
    found = {frames[path.stem]: path for path in images if path.stem in frames}
    if not found:
        return None
    if all(naming.number_in(path.name) == frame for frame, path in found.items()):
        series = {own[::2] for path in found.values() if (own := naming.parts(path.name))}
        for path in images:
            if (own := naming.parts(path.name)) and own[::2] in series:
                other = found.setdefault(int(own[1]), path)
                if other != path:
                    raise InputError(f"{other} and {path.name} are both frame {int(own[1])}")
    return Frames(found)

"""The label files of a data set, in whichever of the usual layouts it has."""

from pathlib import Path

from masktween.errors import InputError
from masktween.formats import mots_text
from masktween.formats.catalog import head, is_labelme
from masktween.formats.frames import images_in
from masktween.storage import listing

RESOLUTIONS = ("480p", "1080p", "Full-Resolution")
FRAME_FOLDERS = ("JPEGImages", "images", "frames", "videos", "img1", "training/image_02")
_LABEL_FOLDERS = ("annotations", "labels", "masks")
_OTHER = {name.partition("/")[0].lower() for name in (*FRAME_FOLDERS, "ImageSets", "testing")}
_MAX_DEPTH = 4
_SIGNS = {
    ".xml": (b"<annotations",),
    ".json": (b'"annotations"', b'"images"', b'"videos"', b'"categories"'),
}


def label_paths(path: Path) -> dict[str, Path]:
    """Each file or folder that is read as one, by its name in the data set; "" for all."""
    if not path.is_dir():
        return {"": path}
    if not (found := _within(path, 0)):
        raise InputError(
            f"{path}: holds no labels. Expected PNGs or LabelMe files; or KITTI MOTS, COCO, "
            "YouTube-VIS or CVAT files; or folders of these, as in Annotations/480p/SEQUENCE/"
        )
    return found


def _within(folder: Path, depth: int) -> dict[str, Path]:
    entries = {path.name: path for path in listing(folder)}
    folders = {name.lower(): path for name, path in entries.items() if path.is_dir()}
    if is_labelme(folder):
        return {"": folder}
    if "instances_txt" in folders or "instances" in folders:
        return _kitti(folders)
    files = [path for path in entries.values() if _is_label_file(path)]
    has_pngs = any(path.suffix.lower() == ".png" for path in entries.values())
    if files and not (has_pngs and all(path.suffix.lower() == ".txt" for path in files)):
        is_alone = len(files) == 1 and files[0].stem.lower() == "annotations"
        return {"": files[0]} if is_alone else _named({path: path.stem for path in files})
    if depth < _MAX_DEPTH:
        for name in (*_LABEL_FOLDERS, *map(str.lower, RESOLUTIONS)):
            if name in folders and (found := _within(folders[name], depth + 1)):
                return found
    if has_pngs or (not depth and images_in(folder)):
        return {"": folder}
    inner = [path for name, path in folders.items() if name not in _OTHER and depth < _MAX_DEPTH]
    return _named(
        {
            path: f"{own.name}/{name}".rstrip("/")
            for own in inner
            for name, path in _within(own, depth + 1).items()
        }
    )


def _kitti(folders: dict[str, Path]) -> dict[str, Path]:
    """Where a sequence has both kinds of labels they are the same, and text reads faster."""
    found: dict[str, Path] = {}
    if pngs := folders.get("instances"):
        found |= {"": pngs} if images_in(pngs) else {p.name: p for p in listing(pngs) if p.is_dir()}
    if texts := folders.get("instances_txt"):
        found |= {path.stem: path for path in listing(texts) if path.suffix.lower() == ".txt"}
    return dict(sorted(found.items()))


def _is_label_file(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix == ".txt":
        return bool(mots_text.LINE.match(head(path)[:200].decode(errors="replace")))
    if suffix == ".zip":
        return path.is_file()
    is_about_frames = path.name == "meta.json"  # YouTube-VOS's
    return not is_about_frames and any(sign in head(path) for sign in _SIGNS.get(suffix, ()))


def _named(names: dict[Path, str]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path, name in names.items():
        if found.setdefault(name, path) != path:
            raise InputError(f"{found[name]} and {path} are both the labels of {name}; give one")
    return found

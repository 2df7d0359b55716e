"""Reading the files that people type and save."""

from pathlib import Path

from masktween.errors import InputError

MAX_BYTES = 1 << 30  # all of KITTI MOTS's labels take 17 MB


def check_file(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES >> 30} GiB")


def read_text(path: Path) -> str:
    check_file(path)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from error

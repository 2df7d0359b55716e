"""Copies of remote data in the user's cache."""

import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from masktween.storage.files import listing, value_digest, whole

_KEPT = 14 * 24 * 3600  # seconds since a copy was last asked for


def cached(state: object, download: Callable[[Path], None]) -> Path:
    """The copy that `state` names. Making a new one clears those that have long gone unused."""
    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "masktween", "data")
    folder = root / value_digest(state)[:32]
    if not folder.exists():
        root.mkdir(parents=True, exist_ok=True)
        for old in listing(root):
            if time.time() - old.stat().st_mtime > _KEPT:
                shutil.rmtree(old.rename(old.with_name(f".{old.name}")))  # never half there
        with whole(folder, replaces_folder=True) as draft:
            download(draft)
    folder.touch()
    return folder

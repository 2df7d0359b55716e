"""The version that an alias names, loaded, and replaced when the alias moves."""

import logging
import threading
from pathlib import Path
from typing import NamedTuple

from masktween.models.filler import Filler
from masktween.models.folder import load_filler
from masktween.registry.client import Registry, version_uri, without_credentials

log = logging.getLogger(__name__)


class Loaded(NamedTuple):
    filler: Filler
    version: str


class Follower:
    """A request takes `current` once, so it ends on the model that it began with."""

    def __init__(self, uri: str, workdir: Path) -> None:
        self._uri, self._workdir = uri, workdir
        self.current = self._latest(None)

    def follow(self, seconds: float, stopped: threading.Event) -> None:
        while not stopped.wait(seconds):
            try:
                self.current = self._latest(self.current)
            except Exception as error:  # whatever befalls the registry, what is loaded still serves
                cause = without_credentials(str(error))
                log.warning("still serving version %s: %s", self.current.version, cause)

    def _latest(self, known: Loaded | None) -> Loaded:
        with Registry.opened(self._workdir, create=False) as registry:
            version = registry.version(self._uri)
            if known and known.version == str(version.version):
                return known
            with registry.model_folder(version_uri(version)) as folder:
                loaded = Loaded(load_filler(folder), str(version.version))
        log.info("serving %s, %s", version_uri(version), loaded.filler.name)
        return loaded

"""Resolve the data and the code to hashes, by which every later step is cached."""

import logging
import os
import uuid
from pathlib import Path

from masktween.datasets.source import Source
from masktween.errors import InputError
from masktween.settings import Section
from masktween.storage import code_digest

log = logging.getLogger(__name__)


class Inputs(Section):
    data: list[Source]
    cityscapes: Source | None
    code: str  # its hash; for a fresh run also "+" and a word that no cache has seen


def fetch(data: list[str], cityscapes: str | None, workdir: Path, fresh: bool = False) -> Inputs:
    if os.environ.get("MLFLOW_TRACKING_URI"):
        from masktween.registry.client import Registry

        with Registry.opened(workdir):  # fail now, not after hours of training
            log.info("the shared MLflow registry answers")
    inputs = Inputs(
        data=[Source.resolve(uri) for uri in data],
        cityscapes=Source.resolve(cityscapes) if cityscapes else None,
        code=code_digest() + (f"+{uuid.uuid4().hex}" if fresh else ""),
    )
    digests = [source.digest[:12] for source in inputs.data]
    if len(set(digests)) < len(digests):
        raise InputError("the same data is given twice")
    log.info("data %s, code %s", " ".join(digests), inputs.code[:12])
    return inputs

"""Train a registered version again from its lineage, with no cache, and register nothing."""

import shutil
import tempfile
from pathlib import Path

from masktween.datasets.index import STILLS
from masktween.datasets.source import Source
from masktween.errors import InputError
from masktween.models.folder import weights_digest
from masktween.recipes import resolve
from masktween.registry.lineage import Lineage
from masktween.settings import merged
from masktween.steps.merge import merge
from masktween.steps.preprocess import preprocess
from masktween.steps.train import train
from masktween.storage import code_digest, whole


def rebuild(lineage: Lineage, out: Path, workdir: Path) -> str:
    """Write the model folder `out`, and return the hash of its weights."""
    if out.exists():
        raise InputError(f"{out}: exists; name a new folder")
    if lineage.code_hash != code_digest():
        raise InputError(f"{lineage.model} was made by other code; install {lineage.wheel} first")
    sources = {name: Source.resolve(source.uri) for name, source in lineage.data.items()}
    for name, source in sources.items():
        if source.digest != lineage.data[name].digest:
            raise InputError(f"{source.uri}: has changed since {lineage.model} was trained on it")
    stills, model = sources.pop(STILLS, None), None
    with tempfile.TemporaryDirectory() as scratch, whole(out) as draft:
        recipe = resolve(merged(lineage.settings, {"training": {"checkpoints": scratch}}))
        preprocess(list(sources.values()), Path(scratch, "index"))
        merge(Path(scratch, "index"), stills, Path(scratch, "merged"))
        for stage in recipe.stages:
            earlier, model = model, Path(scratch, stage)
            train(recipe, stage, Path(scratch, "merged"), earlier, model, workdir)
        assert model
        shutil.copytree(model, draft)
    return weights_digest(out)

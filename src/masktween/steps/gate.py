"""Decide whether the candidate may become the champion. A refusal is a result, not a failure."""

import logging
from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.entities.model_registry import ModelVersion

from masktween.datasets.index import Index
from masktween.formats.stored import write_stored
from masktween.metrics.judging import objections
from masktween.metrics.tables import CANDIDATE
from masktween.metrics.verdict import Comparison, Verdict
from masktween.models.folder import weights_digest
from masktween.recipes.recipe import Recipe
from masktween.registry.client import Registry, version_uri
from masktween.registry.succession import rolled_back
from masktween.settings import Settings
from masktween.steps.files import SCORES
from masktween.storage import value_digest

log = logging.getLogger(__name__)
_CHAMPION = "the champion"


def gate(
    recipe: Recipe[Any],
    index_folder: Path,
    model: Path,
    evaluation: Path,
    code: str,
    workdir: Path,
    out: Path,
) -> Verdict:
    index, settings = Index.read(index_folder), recipe.settings
    fingerprint = _fingerprint(index, code, settings)
    with Registry.opened(workdir) as registry:
        name = settings.registry.name
        if index.is_sample and not registry.workdir:
            name += "-sample"
        known, champion = registry.find(name, fingerprint), registry.champion(name)
        if known and _is_settled(known, champion):
            log.info("this data, code and settings were judged as version %s", known.version)
            verdict = registry.verdict(known)
        else:
            # A version that passed without being promoted must beat today's champion, and with
            # its own weights, since those are what would be served.
            versions = {CANDIDATE: known, _CHAMPION: champion}
            models = {role: _load(recipe, registry, one) for role, one in versions.items() if one}
            comparisons = _compare(recipe, index, evaluation, models)
            ratio = None
            if champion and _sets_the_pace(champion, index):
                seconds = recipe.latencies({CANDIDATE: recipe.load(model), **models}, index)
                ratio = seconds[CANDIDATE] / seconds[_CHAMPION]
            reasons = list(objections(comparisons, settings.gate, ratio, recipe.units))
            reasons += rolled_back(registry, name, weights_digest(model))
            verdict = Verdict(
                name=name,
                fingerprint=fingerprint,
                passed=not reasons,
                reasons=reasons,
                comparisons=comparisons,
                champion=str(champion.version) if champion else None,
                latency_ratio=ratio,
            )
    for found in verdict.margins():
        log.info("against %s: %+.2f points, at least %+.2f", found.rival, found.mean, found.lower)
    write_stored(out, verdict)
    return verdict


def _is_settled(version: ModelVersion, champion: ModelVersion | None) -> bool:
    leads = champion is not None and champion.version == version.version
    return leads or version.tags["verdict"] != "passed"


def _sets_the_pace(champion: ModelVersion, index: Index) -> bool:
    """A toy that has only seen the sample sets no standard of speed for a model of real footage."""
    return champion.tags.get("data.is_sample") != "True" or index.is_sample


def _compare(
    recipe: Recipe[Any], index: Index, evaluation: Path, models: dict[str, Any]
) -> list[Comparison]:
    """On the evaluation's val, on which the registry's `models` are scored now."""
    scores = pd.read_parquet(evaluation / SCORES).query("split == 'val'")
    if models:
        fresh = recipe.score(models, index, "val")
        scores = pd.concat([scores[~scores["model"].isin(models)], fresh])
    rivals = [*recipe.baselines(index), *(role for role in models if role != CANDIDATE)]
    return recipe.compare(scores, rivals)


def _load(recipe: Recipe[Any], registry: Registry, version: ModelVersion) -> Any:
    with registry.model_folder(version_uri(version)) as folder:
        return recipe.load(folder)


def _fingerprint(index: Index, code: str, settings: Settings) -> str:
    data = {name: source.digest for name, source in index.sources.items()}
    return value_digest([data, code, settings.decisive()])

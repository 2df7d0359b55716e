"""Decide whether the candidate may become the champion. A refusal is a result, not a failure."""

import hashlib
import json
import logging
from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.entities.model_registry import ModelVersion

from masktween.datasets.index import VIDEO, Index
from masktween.formats.stored import write_stored
from masktween.metrics.judging import compare, objections
from masktween.metrics.tables import CANDIDATE
from masktween.metrics.verdict import Verdict
from masktween.models.filler import Filler
from masktween.recipes.recipe import Recipe
from masktween.registry.client import Registry, version_uri
from masktween.settings import Settings
from masktween.steps.files import SCORES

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
        if index.sources[VIDEO].is_sample and not registry.workdir:
            name += "-sample"
        known, champion = registry.find(name, fingerprint), registry.champion(name)
        leads = known and champion and known.version == champion.version
        if known and (known.tags["verdict"] != "passed" or leads):
            log.info("this data, code and settings were judged as version %s", known.version)
            verdict = registry.verdict(known)
        else:
            scores = pd.read_parquet(evaluation / SCORES).query("split == 'val'")
            fillers = {}
            if champion:
                fillers[_CHAMPION] = _load(recipe, registry, champion)
            if known:  # it passed without being promoted; those weights must beat today's champion
                fillers[CANDIDATE] = _load(recipe, registry, known)
            if fillers:
                fresh = recipe.score(fillers, index, "val")
                scores = pd.concat([scores[~scores["model"].isin(fillers)], fresh])
            ratio = None
            # A toy that has only seen the sample sets no standard of speed for real models.
            if champion and (
                champion.tags.get("data.is_sample") != "True" or index.sources[VIDEO].is_sample
            ):
                seconds = recipe.latencies({CANDIDATE: recipe.load(model), **fillers}, index)
                ratio = seconds[CANDIDATE] / seconds[_CHAMPION]
            verdict = _judge(recipe, scores, champion, ratio, name, fingerprint)
    for found in verdict.margins():
        log.info("against %s: %+.2f points, at least %+.2f", found.rival, found.mean, found.lower)
    write_stored(out, verdict)
    return verdict


def _judge(
    recipe: Recipe[Any],
    scores: pd.DataFrame,
    champion: ModelVersion | None,
    latency_ratio: float | None,
    name: str,
    fingerprint: str,
) -> Verdict:
    rules = recipe.settings.gate
    rivals = [*recipe.baselines(), *([_CHAMPION] if champion else [])]
    comparisons = compare(scores, rivals, rules, recipe.settings.seed)
    reasons = list(objections(comparisons, rules))
    if latency_ratio and latency_ratio > rules.latency_budget:
        reasons.append(
            f"it takes {latency_ratio:.1f} times as long as the champion, "
            f"and gate.latency_budget is {rules.latency_budget:g}"
        )
    return Verdict(
        name=name,
        fingerprint=fingerprint,
        passed=not reasons,
        reasons=reasons,
        comparisons=comparisons,
        champion=str(champion.version) if champion else None,
        latency_ratio=latency_ratio,
    )


def _load(recipe: Recipe[Any], registry: Registry, version: ModelVersion) -> Filler:
    with registry.model_folder(version_uri(version)) as folder:
        return recipe.load(folder)


def _fingerprint(index: Index, code: str, settings: Settings) -> str:
    data = {name: source.digest for name, source in index.sources.items()}
    content = json.dumps([data, code, settings.decisive()], sort_keys=True)
    return hashlib.sha256(content.encode()).hexdigest()

"""Record the run, register the candidate with its verdict, and promote it if it passed."""

import json
import logging
import tempfile
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.entities.model_registry import ModelVersion
from mlflow.exceptions import MlflowException

from masktween.datasets.index import Index
from masktween.formats.stored import read_stored, write_stored
from masktween.metrics.verdict import Verdict
from masktween.recipes.recipe import Recipe
from masktween.registry.client import CHAMPION, VERDICT, Registry, without_credentials
from masktween.registry.outcome import Outcome, Status
from masktween.registry.packaging import save_model
from masktween.registry.tracking import Run
from masktween.steps.files import HISTORY, METRICS, SCORES

log = logging.getLogger(__name__)
_LONGEST_TAG = 5000


@dataclass(frozen=True)
class Evidence:
    """What the earlier steps wrote."""

    index: Path
    validation_report: Path
    model: Path
    evaluation: Path
    evaluation_report: Path
    verdict: Path


def register(
    recipe: Recipe[Any], evidence: Evidence, code: str, workdir: Path, out: Path
) -> Outcome:
    verdict, index = read_stored(evidence.verdict, Verdict), Index.read(evidence.index)
    lineage = {
        "fingerprint": verdict.fingerprint,
        "recipe": recipe.settings.recipe,
        "code.version": metadata.version("masktween"),
        "code.hash": code,
        **{f"data.{name}.hash": source.digest for name, source in index.sources.items()},
        "data.is_sample": str(index.is_sample),
        "settings": json.dumps(recipe.settings.decisive()),
    }
    with (
        Registry.opened(workdir) as registry,
        Run(registry, recipe.settings.recipe, lineage).active() as run,
    ):
        _record(run, recipe, index, evidence, verdict)
        known = registry.find(verdict.name, verdict.fingerprint)
        version = known or _add_version(registry, run, evidence.model, verdict, lineage)
        status, reasons = _settle(registry, version, verdict, recipe.settings.promote)
        if status != version.tags["verdict"]:
            for key, value in _verdict_tags(status, verdict, run).items():
                registry.client.set_model_version_tag(verdict.name, version.version, key, value)
        run.tags({"verdict": status, "model.name": verdict.name, "model.version": version.version})
        champion = registry.champion(verdict.name)
    outcome = Outcome(
        name=verdict.name,
        version=str(version.version),
        status=status,
        reasons=reasons,
        is_new=known is None,
        champion=str(champion.version) if champion else None,
        run_id=run.id,
        tracking_uri=without_credentials(registry.uri),
    )
    write_stored(out, outcome)
    log.info("%s version %s: %s", outcome.name, outcome.version, outcome.status)
    return outcome


def _record(
    run: Run, recipe: Recipe[Any], index: Index, evidence: Evidence, verdict: Verdict
) -> None:
    settings = recipe.settings.decisive()
    run.parameters(settings)
    for name, source in index.sources.items():
        run.dataset(name, source)
    for stage in recipe.stages:
        run.training(stage, settings[stage], pd.read_csv(evidence.model / HISTORY / f"{stage}.csv"))
    run.metrics(json.loads((evidence.evaluation / METRICS).read_text(encoding="utf-8")))
    run.metrics({"data": index.counts(), "gate": verdict.metrics()})
    run.files(
        {
            "validation.html": evidence.validation_report,
            "evaluation.html": evidence.evaluation_report,
            SCORES: evidence.evaluation / SCORES,
            VERDICT: evidence.verdict,
        }
    )


def _add_version(
    registry: Registry, run: Run, model: Path, verdict: Verdict, lineage: dict[str, str]
) -> ModelVersion:
    """The files go up first, so a version always names a whole model."""
    with tempfile.TemporaryDirectory() as scratch:
        save_model(model, Path(scratch, "model"))
        registry.client.log_artifacts(run.id, str(Path(scratch, "model")), "model")
    try:
        registry.client.create_registered_model(verdict.name)
    except MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS":
            raise
    source = f"{registry.client.get_run(run.id).info.artifact_uri}/model"
    tags = {**lineage, **_verdict_tags("passed" if verdict.passed else "refused", verdict, run)}
    return registry.client.create_model_version(verdict.name, source, run.id, tags)


def _settle(
    registry: Registry, version: ModelVersion, verdict: Verdict, promote: bool | None
) -> tuple[Status, list[str]]:
    """Move the alias, where the verdict and the settings allow it."""
    champion = registry.champion(verdict.name)
    leader = str(champion.version) if champion else None
    if version.tags["verdict"] == "promoted" or leader == str(version.version):
        return "promoted", []
    if not verdict.passed:
        return "refused", verdict.reasons
    if not (registry.workdir is not None if promote is None else promote):
        return "passed", ["promotion needs --set promote=true"]
    if leader != verdict.champion:
        return "passed", ["the champion changed after the gate's comparison; run again"]
    registry.client.set_registered_model_alias(verdict.name, CHAMPION, version.version)
    return "promoted", []


def _verdict_tags(status: Status, verdict: Verdict, run: Run) -> dict[str, str]:
    """The status comes last, so that whoever reads it finds the rest in step with it."""
    reasons = "; ".join(verdict.reasons)[:_LONGEST_TAG]
    return {"verdict.run": run.id, "verdict.reasons": reasons, "verdict": status}

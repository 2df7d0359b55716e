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

from masktween.datasets.index import Index
from masktween.formats.stored import read_stored, write_stored
from masktween.metrics.verdict import Verdict
from masktween.models.folder import weights_digest
from masktween.recipes.recipe import Recipe
from masktween.registry.client import (
    VERDICT,
    WEIGHTS_HASH,
    Registry,
    existing_is_fine,
    version_uri,
    without_credentials,
)
from masktween.registry.outcome import Outcome, Status
from masktween.registry.packaging import save_model
from masktween.registry.pyfuncs import VERSION_FILE
from masktween.registry.succession import crown, exclusive, rolled_back
from masktween.registry.tracking import Run
from masktween.steps.files import HISTORY, METRICS, SCORES
from masktween.steps.gate import gate
from masktween.steps.notify import notify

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
        "code.hash": code.partition("+")[0],
        **{f"data.{name}.hash": source.digest for name, source in index.sources.items()},
        WEIGHTS_HASH: weights_digest(evidence.model),
        "data.is_sample": str(index.is_sample),
        "settings": json.dumps(recipe.settings.decisive()),
    }
    with (
        Registry.opened(workdir) as registry,
        Run(registry, recipe.settings.recipe, lineage).active() as run,
    ):
        _record(run, recipe, index, evidence, verdict)
        known = registry.find(verdict.name, verdict.fingerprint)
        version = known or _registered(registry, run, recipe, evidence.model, verdict, lineage)
        if not known or known.tags["verdict"] == "passed":  # an earlier try may have died here
            number = str(version.version)
            registry.client.log_text(str(version.run_id), number, f"model/{VERSION_FILE}")
        while not (settled := _settle(registry, run, version, verdict, recipe.settings.promote)):
            log.info("the champion has changed since the gate, which now compares with the new one")
            with tempfile.TemporaryDirectory() as scratch:
                folders, path = (
                    (evidence.index, evidence.model, evidence.evaluation),
                    Path(scratch, VERDICT),
                )
                verdict = gate(recipe, *folders, code, workdir, path)
                run.files({VERDICT: path})
        status, reasons = settled
        run.tags({"verdict": status, "model.name": verdict.name, "model.version": version.version})
        champion = registry.champion(verdict.name)
    outcome = Outcome(
        name=verdict.name,
        version=str(version.version),
        status=status,
        reasons=reasons,
        is_new=version.run_id == run.id,
        champion=str(champion.version) if champion else None,
        run_id=run.id,
        tracking_uri=without_credentials(registry.uri),
        link=run.link,
    )
    write_stored(out, outcome)
    log.info("%s version %s: %s", outcome.name, outcome.version, outcome.status)
    notify(status, outcome.told(), **outcome.model_dump(exclude={"status"}))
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


def _registered(
    registry: Registry,
    run: Run,
    recipe: Recipe[Any],
    model: Path,
    verdict: Verdict,
    lineage: dict[str, str],
) -> ModelVersion:
    """The files go up first, so a version always names a whole model. Equal runs make one."""
    with tempfile.TemporaryDirectory() as scratch:
        save_model(model, Path(scratch, "model"), recipe.pyfunc)
        registry.client.log_artifacts(run.id, str(Path(scratch, "model")), "model")
    with existing_is_fine():
        registry.client.create_registered_model(verdict.name)
    source = f"{registry.client.get_run(run.id).info.artifact_uri}/model"
    tags = {**lineage, **_verdict_tags("passed" if verdict.passed else "refused", verdict, run)}
    with exclusive(registry, verdict.name):
        known = registry.find(verdict.name, verdict.fingerprint)
        return known or registry.client.create_model_version(verdict.name, source, run.id, tags)


def _settle(
    registry: Registry, run: Run, version: ModelVersion, verdict: Verdict, promote: bool | None
) -> tuple[Status, list[str]] | None:
    """Move the alias, where the verdict and the settings allow it; None if the verdict is stale."""
    with exclusive(registry, verdict.name):
        version, champion = registry.version(version_uri(version)), registry.champion(verdict.name)
        leader = str(champion.version) if champion else None
        if banned := rolled_back(registry, verdict.name, version.tags.get(WEIGHTS_HASH, "")):
            if version.tags["verdict"] == "passed":
                registry.tag(
                    version,
                    _verdict_tags("refused", verdict.model_copy(update={"reasons": banned}), run),
                )
            return "refused", banned
        settled: tuple[Status, list[str]]
        if version.tags["verdict"] == "promoted" or leader == str(version.version):
            settled = "promoted", []
        elif not verdict.passed or version.tags["verdict"] == "refused":
            settled = "refused", verdict.reasons
        elif not (registry.workdir is not None if promote is None else promote):
            settled = "passed", ["promotion needs --set promote=true"]
        elif leader != verdict.champion:
            return None
        else:
            crown(registry, version)
            settled = "promoted", []
        if settled[0] != version.tags["verdict"]:
            registry.tag(version, _verdict_tags(settled[0], verdict, run))
        return settled


def _verdict_tags(status: Status, verdict: Verdict, run: Run) -> dict[str, str]:
    """The status comes last, so that whoever reads it finds the rest in step with it."""
    reasons = "; ".join(verdict.reasons)[:_LONGEST_TAG]
    return {"verdict.run": run.id, "verdict.reasons": reasons, "verdict": status}

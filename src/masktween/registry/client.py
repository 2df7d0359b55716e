"""Reaching the registry: a shared server, or the work folder's own SQLite file."""

import logging
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import mlflow
from mlflow.entities.model_registry import ModelVersion
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from masktween.errors import InputError
from masktween.formats.stored import read_stored
from masktween.metrics.verdict import Verdict
from masktween.models.folder import weights_digest

CHAMPION, EXPERIMENT, VERDICT = "champion", "masktween", "verdict.json"
WEIGHTS_HASH = "weights.hash"
_ABSENT = ("RESOURCE_DOES_NOT_EXIST", "INVALID_PARAMETER_VALUE")  # no such model; no such alias
_MODEL_URI = re.compile(r"models:/([^/@]+)(?:@([^/]+)|/([0-9]+))/?")
_IMPATIENT = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "15",
}


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


@contextmanager
def existing_is_fine() -> Iterator[None]:
    """Another run may have made the same thing a moment ago."""
    try:
        yield
    except MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS":
            raise


def shared_uri() -> str | None:
    return os.environ.get("MLFLOW_TRACKING_URI") or None


@dataclass(frozen=True)
class Registry:
    client: mlflow.MlflowClient
    uri: str
    workdir: Path | None  # None for a shared registry

    @classmethod
    @contextmanager
    def opened(cls, workdir: Path, *, create: bool = True) -> Iterator["Registry"]:
        """Inside the block, MLflow's failures become errors that name the registry."""
        logging.getLogger("mlflow").setLevel(logging.ERROR)
        os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
        shared, database = shared_uri(), workdir.resolve() / "mlflow.db"
        if not shared and not create and not database.exists():
            raise InputError(
                f"no registry at {database}; give --workdir, or set MLFLOW_TRACKING_URI"
            )
        uri = shared or f"sqlite:///{quote(str(database))}"
        try:
            if not shared:
                database.parent.mkdir(parents=True, exist_ok=True)
            registry = cls(mlflow.MlflowClient(uri, uri), uri, None if shared else database.parent)
            if shared:
                registry._probe()
            yield registry
        except (MlflowException, SQLAlchemyError) as error:
            raise InputError(without_credentials(f"MLflow at {uri}: {error}")) from None

    def _probe(self) -> None:
        """MLflow's own retries would take minutes to report a wrong address."""
        added = {name: value for name, value in _IMPATIENT.items() if name not in os.environ}
        os.environ.update(added)
        try:
            self.client.search_registered_models(max_results=1)
        except MlflowException as error:
            cause = str(error).rpartition("Caused by ")[2][:300]
            message = f"cannot reach MLflow at {self.uri} (MLFLOW_TRACKING_URI): {cause}"
            raise InputError(without_credentials(message)) from None
        finally:
            for name in added:
                del os.environ[name]

    def experiment(self) -> str:
        if found := self.client.get_experiment_by_name(EXPERIMENT):
            return str(found.experiment_id)
        location = (self.workdir / "mlartifacts").as_uri() if self.workdir else None
        with existing_is_fine():
            self.client.create_experiment(EXPERIMENT, location)
        return self.experiment()

    def champion(self, name: str) -> ModelVersion | None:
        try:
            return self.client.get_model_version_by_alias(name, CHAMPION)
        except MlflowException as error:
            if error.error_code in _ABSENT:
                return None
            raise

    def find(self, name: str, fingerprint: str) -> ModelVersion | None:
        query = f"name = '{name}' and tags.fingerprint = '{fingerprint}'"
        return next(iter(self.client.search_model_versions(query, max_results=1)), None)

    def verdict(self, version: ModelVersion) -> Verdict:
        """Where its run's files have been cleared away, as much as its tags tell."""
        if not self._holds(version.tags["verdict.run"], VERDICT):
            return Verdict(
                name=version.name,
                fingerprint=version.tags["fingerprint"],
                passed=version.tags["verdict"] != "refused",
                reasons=list(filter(None, version.tags["verdict.reasons"].split("; "))),
                comparisons=[],
                champion=None,
                latency_ratio=None,
            )
        with tempfile.TemporaryDirectory() as scratch:
            path = self.client.download_artifacts(version.tags["verdict.run"], VERDICT, scratch)
            return read_stored(Path(path), Verdict)

    @contextmanager
    def model_folder(self, uri: str) -> Iterator[Path]:
        """Only the weights and their card: nothing that a registered model holds is run."""
        with tempfile.TemporaryDirectory() as scratch:
            root = mlflow.artifacts.download_artifacts(
                self._location(uri), dst_path=scratch, tracking_uri=self.uri
            )
            yield Path(root, "artifacts", "model")

    def weights(self, version: ModelVersion) -> str:
        """Their hash."""
        if known := version.tags.get(WEIGHTS_HASH):
            return str(known)
        with self.model_folder(version_uri(version)) as folder:
            return weights_digest(folder)

    def version(self, uri: str) -> ModelVersion:
        parts = _MODEL_URI.fullmatch(uri)
        if not parts:
            raise InputError(f"{uri}: expected models:/NAME@ALIAS or models:/NAME/VERSION")
        name, alias, number = parts.groups()
        if number:
            return self.client.get_model_version(name, number)
        return self.client.get_model_version_by_alias(name, alias)

    def versions(self, name: str, verdict: str) -> list[ModelVersion]:
        query = f"name = '{name}' and tags.verdict = '{verdict}'"
        return list(self.client.search_model_versions(query))

    def tag(self, version: ModelVersion, tags: dict[str, str]) -> None:
        for key, value in tags.items():
            self.client.set_model_version_tag(version.name, version.version, key, value)

    def _holds(self, run: str, file: str) -> bool:
        try:
            return any(one.path == file for one in self.client.list_artifacts(run))
        except MlflowException as error:
            if error.error_code in _ABSENT:
                return False
            raise

    def _location(self, uri: str) -> str:
        """MLflow would look a models:/ URI up in its global registry, whichever it is given."""
        if not uri.startswith("models:/"):
            return uri
        version = self.version(uri)
        return self.client.get_model_version_download_uri(version.name, version.version)


def version_uri(version: ModelVersion) -> str:
    return f"models:/{version.name}/{version.version}"

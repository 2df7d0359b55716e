"""One MLflow run for a pipeline run, with a nested run for each stage of training.

It is written from the steps' files, so a stage that came from a cache is recorded like a fresh one.
"""

import json
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param
from mlflow.utils.mlflow_tags import MLFLOW_DATASET_CONTEXT, MLFLOW_PARENT_RUN_ID

from masktween.datasets.source import Source
from masktween.registry.client import Registry, without_credentials
from masktween.registry.outcome import TRACKING_UI
from masktween.settings import flattened
from masktween.storage import is_remote

_LOCAL_UI = "http://127.0.0.1:5000"  # where `mlflow ui` listens


class Run:
    def __init__(self, registry: Registry, name: str, tags: dict[str, str]) -> None:
        self._registry, self._client = registry, registry.client
        self._experiment = registry.experiment()
        self.id: str = self._client.create_run(self._experiment, None, tags, name).info.run_id

    @property
    def link(self) -> str:
        uri = without_credentials(self._registry.uri)
        ui = os.environ.get(TRACKING_UI) or (uri if uri.startswith("http") else _LOCAL_UI)
        return f"{ui.rstrip('/')}/#/experiments/{self._experiment}/runs/{self.id}"

    def nested(self, name: str) -> AbstractContextManager["Run"]:
        return Run(self._registry, name, {MLFLOW_PARENT_RUN_ID: self.id}).active()

    @contextmanager
    def active(self) -> Iterator["Run"]:
        status = "FAILED"
        try:
            yield self
            status = "FINISHED"
        finally:
            self._client.set_terminated(self.id, status)

    def parameters(self, nested: dict[str, Any]) -> None:
        params = [Param(key, str(value)) for key, value in flattened(nested).items()]
        self._client.log_batch(self.id, params=params)

    def metrics(self, nested: dict[str, Any], step: int = 0) -> None:
        now = int(1000 * time.time())
        metrics = [
            Metric(re.sub(r"[^\w.-]", "_", key), float(value), now, step)
            for key, value in flattened(nested).items()
        ]
        self._client.log_batch(self.id, metrics)

    def tags(self, tags: dict[str, Any]) -> None:
        for key, value in tags.items():
            self._client.set_tag(self.id, key, value)

    def files(self, named: dict[str, Path]) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            for name, path in named.items():
                shutil.copyfile(path, Path(scratch, name))
            self._client.log_artifacts(self.id, scratch)

    def dataset(self, name: str, source: Source) -> None:
        kind = source.uri.partition("://")[0] if is_remote(source.uri) else "local"
        dataset = Dataset(name, source.digest[:32], kind, json.dumps({"uri": source.uri}))
        context = InputTag(MLFLOW_DATASET_CONTEXT, "training")
        self._client.log_inputs(self.id, [DatasetInput(dataset, [context])])

    def training(self, stage: str, settings: dict[str, Any], history: pd.DataFrame) -> None:
        with self.nested(stage) as nested:
            nested.parameters(settings)
            for epoch, values in history.set_index("epoch").iterrows():
                nested.metrics(values.to_dict(), step=int(epoch))
            best = history.loc[history["holdout_loss"].idxmin()]
            nested.metrics({"best_epoch": best["epoch"], "best_holdout_loss": best["holdout_loss"]})

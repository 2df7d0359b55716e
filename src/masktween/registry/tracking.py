"""One MLflow run for a pipeline run, with a nested run for each stage of training.

It is written from the steps' files, so a stage that came from a cache is recorded like a fresh one.
"""

import json
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param
from mlflow.utils.mlflow_tags import MLFLOW_DATASET_CONTEXT, MLFLOW_PARENT_RUN_ID

from masktween.datasets.source import Source
from masktween.registry.client import Registry
from masktween.settings import flattened


class Run:
    def __init__(self, registry: Registry, name: str, tags: dict[str, str]) -> None:
        self._registry, self._client = registry, registry.client
        self.id: str = self._client.create_run(registry.experiment(), None, tags, name).info.run_id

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
        kind = "s3" if source.uri.startswith("s3://") else "local"
        dataset = Dataset(name, source.digest[:32], kind, json.dumps({"uri": source.uri}))
        context = InputTag(MLFLOW_DATASET_CONTEXT, "training")
        self._client.log_inputs(self.id, [DatasetInput(dataset, [context])])

    def training(self, stage: str, settings: dict[str, Any], history: pd.DataFrame) -> None:
        with Run(self._registry, stage, {MLFLOW_PARENT_RUN_ID: self.id}).active() as nested:
            nested.parameters(settings)
            for epoch, values in history.set_index("epoch").iterrows():
                nested.metrics(values.to_dict(), step=int(epoch))
            best = history.loc[history["holdout_loss"].idxmin()]
            nested.metrics({"best_epoch": best["epoch"], "best_holdout_loss": best["holdout_loss"]})

"""Hand a compiled DAG to Kubeflow Pipelines, for one run or for a schedule."""

import io
import json
import os
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import kfp
from kfp_server_api import ApiException
from urllib3.exceptions import HTTPError

from masktween.errors import InputError
from masktween.pipelines.cluster import Cluster
from masktween.storage import content_digest

_EXPERIMENT = "masktween"
_TOKEN = "KF_PIPELINES_TOKEN"


@dataclass(frozen=True)
class Kubeflow:
    client: Any
    namespace: str | None

    @classmethod
    @contextmanager
    def at(cls, host: str, namespace: str | None) -> Iterator["Kubeflow"]:
        """Inside the block, the API's failures become errors that name it."""
        parts = urlsplit(host)
        if parts.scheme not in ("http", "https") or not parts.netloc or "@" in parts.netloc:
            raise InputError(f"the host is an http(s) address; a token goes in {_TOKEN}")
        try:
            with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
                yield cls(kfp.Client(host, existing_token=os.environ.get(_TOKEN)), namespace)
        except ApiException as error:
            raise InputError(
                f"Kubeflow at {host}: {error.status} {str(error.body)[:500]}"
            ) from None
        except (HTTPError, TimeoutError) as error:
            raise InputError(f"cannot reach Kubeflow at {host}: {error}") from None

    def submit(
        self, cluster: Cluster, dag: Any, parameters: dict[str, Any], name: str, cron: str | None
    ) -> str:
        schedule = cron and _with_seconds(cron)
        experiment = self.client.create_experiment(_EXPERIMENT, namespace=self.namespace)
        job = {"experiment_id": experiment.experiment_id, "job_name": name, "params": parameters}
        job |= self._uploaded(cluster, dag) | {"service_account": cluster.settings.service_account}
        if not schedule:
            return f"Started the run {self.client.run_pipeline(**job).run_id}"
        # The new one is made paused, so that a refusal leaves the old running and no two ever are.
        olds = self._schedules(name)
        options = {"max_concurrency": 1, "no_catchup": True, "enabled": False}
        new = self.client.create_recurring_run(**job, cron_expression=schedule, **options)
        for old in olds:
            self.client.delete_recurring_run(old)
        self.client.enable_recurring_run(new.recurring_run_id)
        return f"{'Replaced' if olds else 'Made'} the schedule {name}: {new.recurring_run_id}"

    def pause(self, name: str) -> str:
        if not (found := self._schedules(name)):
            raise InputError(f"there is no schedule named {name}")
        for one in found:
            self.client.disable_recurring_run(one)
        return f"Paused the schedule {name}"

    def _schedules(self, name: str) -> list[str]:
        found = self.client.list_recurring_runs(
            page_size=100, namespace=self.namespace, filter=_named(name)
        )
        return [one.recurring_run_id for one in found.recurring_runs or ()]

    def _uploaded(self, cluster: Cluster, dag: Any) -> dict[str, str]:
        """A version is named after its content, so the same DAG is uploaded once."""
        with tempfile.TemporaryDirectory() as scratch:
            path = cluster.compile(dag, Path(scratch, "dag.yaml"))
            pipeline = self.client.get_pipeline_id(dag.name, self.namespace)
            if not pipeline:
                made = self.client.upload_pipeline(str(path), dag.name, namespace=self.namespace)
                pipeline = made.pipeline_id
            name = content_digest(path)[:12]
            known = self.client.list_pipeline_versions(pipeline, filter=_named(name))
            versions = known.pipeline_versions or [
                self.client.upload_pipeline_version(str(path), name, pipeline)
            ]
        return {"pipeline_id": pipeline, "version_id": versions[0].pipeline_version_id}


def _named(name: str) -> str:
    rule = {"operation": "EQUALS", "key": "display_name", "stringValue": name}
    return json.dumps({"predicates": [rule]})


def _with_seconds(cron: str) -> str:
    """Kubeflow's first field is the second, so a crontab's line would mean something else."""
    fields = cron.split()
    if len(fields) not in (5, 6):
        raise InputError(f"cron {cron!r}: expected five fields, as in '0 2 * * *'")
    return " ".join(["0", *fields][-6:])

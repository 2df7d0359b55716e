"""`masktween study`, through the real DAG."""

import pytest
from mlflow import MlflowClient

pytestmark = pytest.mark.integration


def test_a_study_logs_nested_runs_and_registers_nothing(sample, tmp_path, command):
    brief = "{epochs: 1, epoch_samples: 24}"
    settings = "size=tiny", f"backbone={brief}", f"transformer={brief}", "backbone.crop_size=32"
    given = "--data", sample / "video", "--workdir", tmp_path, "--recipe=b5", "--recipe=t5"
    status, said, log = command("study", *given, *(f"--set={one}" for one in settings))
    assert (status, log.count("backbone    training on")) == (0, 1)
    page = (tmp_path / "study.html").read_text()
    assert str(tmp_path / "study.html") in said
    assert all(f"Figure 4.{number}:" in page for number in (6, 15, 16, 17, 18, 19))
    client = MlflowClient(uri := f"sqlite:///{tmp_path}/mlflow.db", uri)
    runs = {run.info.run_name: run for run in client.search_runs(["1"])}
    trial = runs["t5, seed 0"].data
    assert trial.tags["mlflow.parentRunId"] == runs["study"].info.run_id
    assert f"{trial.metrics['val.unsmoothed.all.F']:.2f}<br>" in page
    assert (len(runs), list(client.search_registered_models())) == (3, [])

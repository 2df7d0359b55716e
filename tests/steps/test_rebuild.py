import json

import pytest

from masktween.datasets.index import Index
from masktween.recipes import resolve
from masktween.steps.evaluate import evaluate
from masktween.steps.gate import gate
from masktween.steps.register import Evidence, register
from masktween.storage import code_digest
from tests.making import SPECK

MODEL = "models:/masktween-refiner/1"


@pytest.fixture(scope="module")
def workdir(speck, sample_index, tmp_path_factory):
    folder, recipe = tmp_path_factory.mktemp("lineage"), resolve(SPECK)
    report, verdict = folder / "report.html", folder / "verdict.json"
    evaluate(recipe, sample_index, speck, folder, report)
    gate(recipe, sample_index, speck, folder, code_digest(), folder, verdict)
    evidence = Evidence(sample_index, report, speck, folder, report, verdict)
    register(recipe, evidence, code_digest(), folder, folder / "outcome.json")
    return folder


def test_a_version_is_rebuilt_from_its_lineage_to_the_same_weights(workdir, sample_index, command):
    _, said, _ = command("lineage", MODEL, "--workdir", workdir, "--rebuild", workdir / "again")
    found = json.loads(said)
    assert found["rebuilt_hash"] == found["weights_hash"]
    assert found["data"]["video"]["digest"] == Index.read(sample_index).sources["video"].digest
    assert found["settings"]["backbone"]["epoch_samples"] == 24


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        ("steps.rebuild.code_digest", "py3-none-any.whl first"),
        ("datasets.source.digest", "has changed"),
    ],
)
def test_other_code_or_data_rebuilds_nothing(workdir, command, monkeypatch, changed, cause):
    monkeypatch.setattr(f"masktween.{changed}", lambda *_: "other")
    status, _, error = command("lineage", MODEL, "--workdir", workdir, "--rebuild", workdir / "no")
    assert (status, cause in error, (workdir / "no").exists()) == (2, True, False)

"""Evaluation, gate and registration on a real SQLite registry, with models of known quality."""

import json
from types import SimpleNamespace

import pytest
from mlflow import MlflowClient

from masktween.datasets.index import Index
from masktween.labels import Patch
from masktween.models.filler import Guess
from masktween.recipes import resolve, trials
from masktween.recipes.tween import TweenRecipe
from masktween.registry import succession
from masktween.steps.evaluate import evaluate
from masktween.steps.gate import gate
from masktween.steps.register import Evidence, register
from masktween.storage import write_text

NAME = "masktween-refiner"


class Oracle:
    """Knows the truth, and misses it by `off` pixels, or by `off_large` on large objects."""

    name = "oracle"

    clock = 0  # stands in for real time, and moves only when an oracle works

    def __init__(self, truth, off, off_large=None, cost=1):
        self.truth, self.off, self.off_large, self.cost = truth, off, off_large, cost

    def fill(self, gaps, frames):
        Oracle.clock += self.cost
        for gap in gaps:
            for frame in gap.boxes:
                true = self.truth[frames.name(frame), gap.keyframes[0].track]
                crop = true.box.window(0.1)
                large = self.off_large is not None and crop.width * crop.height >= 64**2
                off = self.off_large if large else self.off
                yield Guess(gap, frame, Patch(true.left + off, true.top, true.pixels), 1.0)


@pytest.fixture
def attempt(sample_index, tmp_path, monkeypatch):
    truth = {
        (frames.name(one.frame), one.track): one.rle.patch()
        for _, clip, frames in Index.read(sample_index).clips()
        for one in clip.masks
    }

    def load(_, folder):
        return Oracle(truth, **json.loads((folder / "oracle.json").read_text()))

    monkeypatch.setattr(trials, "time", SimpleNamespace(perf_counter=lambda: Oracle.clock))
    monkeypatch.setattr(TweenRecipe, "load", load)
    monkeypatch.setattr(TweenRecipe, "variants", lambda *_: {})

    def attempt(code, settings=None, meanwhile=lambda: None, **quality):
        recipe = resolve(settings or {})
        out = tmp_path / code
        write_text(out / "model" / "oracle.json", json.dumps(quality))
        write_text(out / "model" / "weights.safetensors", json.dumps(quality))
        for stage in recipe.stages:
            write_text(
                out / "model" / "history" / f"{stage}.csv", "epoch,holdout_loss\n1,0.5\n2,0.4\n"
            )
        report = out / "report.html"
        evidence = Evidence(sample_index, report, out / "model", out, report, out / "verdict.json")
        evaluate(recipe, sample_index, evidence.model, out, report)
        gate(recipe, sample_index, evidence.model, out, code, tmp_path, evidence.verdict)
        meanwhile()
        return register(recipe, evidence, code, tmp_path, out / "outcome.json")

    return attempt


def client(tmp_path, name="mlflow.db"):
    return MlflowClient(f"sqlite:///{tmp_path / name}", f"sqlite:///{tmp_path / name}")


def test_only_a_better_model_takes_the_champions_place(attempt, tmp_path):
    assert attempt("first", off=2).status == "promoted"
    for code, quality, reason in (
        ("worse", {"off": 3}, "does not beat the champion"),
        ("equal", {"off": 2}, "does not beat the champion"),
        ("uneven", {"off": 0, "off_large": 3}, "clearly worse than the champion on size 64 to"),
        ("slow", {"off": 0, "cost": 3}, "3.0 times as long as the champion"),
    ):
        outcome = attempt(code, **quality)
        assert (outcome.status, outcome.champion) == ("refused", "1")
        tags = client(tmp_path).get_model_version(NAME, outcome.version).tags
        assert tags["verdict"] == "refused"
        assert reason in tags["verdict.reasons"]
        assert ("does not beat" in tags["verdict.reasons"]) == (code in ("worse", "equal"))
    assert attempt("better", off=1).status == "promoted"
    assert int(client(tmp_path).get_model_version_by_alias(NAME, "champion").version) == 6


def test_the_first_model_must_still_beat_interpolation(attempt):
    outcome = attempt("bad", off=25)
    assert (outcome.status, outcome.champion) == ("refused", None)
    assert "does not beat interpolation" in outcome.reasons[0]


def test_a_perfect_model_is_refused_on_too_little_evidence(attempt):
    outcome = attempt("perfect", {"gate": {"min_units": 100}}, off=0)
    assert outcome.status == "refused"
    assert "too little evidence" in outcome.reasons[0]


@pytest.mark.parametrize("off", [1, 25], ids=["promoted", "refused"])
def test_a_rerun_reports_the_version_that_exists(attempt, tmp_path, off):
    first, again = attempt("same", off=off), attempt("same", off=off)
    assert (first.is_new, again.is_new) == (True, False)
    assert (again.version, again.status, again.reasons) == ("1", first.status, first.reasons)
    assert len(client(tmp_path).search_model_versions()) == 1


def test_a_shared_registry_keeps_the_sample_apart_and_promotes_only_when_asked(
    attempt, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/shared.db")
    held = attempt("good", off=1)
    assert (held.name, held.status, held.champion) == (f"{NAME}-sample", "passed", None)
    asked = attempt("good", {"promote": True}, off=1)
    assert (asked.version, asked.status, asked.champion) == ("1", "promoted", "1")
    assert not (tmp_path / "mlflow.db").exists()


def test_a_version_that_once_passed_is_judged_again_before_it_is_promoted(attempt):
    assert attempt("early", {"promote": False}, off=2).status == "passed"
    attempt("later", off=1)
    outcome = attempt("early", off=0)  # retrained, but the registered weights are what would serve
    assert (outcome.version, outcome.status, outcome.champion) == ("1", "refused", "2")


@pytest.mark.parametrize(("first", "second", "status"), [(0, 2, "refused"), (2, 0, "promoted")])
def test_a_race_leaves_the_better_model_as_champion(attempt, first, second, status):
    outcome = attempt("slower", meanwhile=lambda: attempt("quicker", off=first), off=second)
    assert (outcome.status, outcome.champion) == (status, "1" if first < second else "2")


def test_a_rollback_restores_the_champion_before_and_its_weights_never_return(
    attempt, tmp_path, command, monkeypatch
):
    monkeypatch.setattr(succession, "load_filler", lambda _: None)
    attempt("first", off=2)
    attempt("second", off=0)
    assert command("rollback", "--workdir", tmp_path)[1].startswith("Version 1 is the champion")
    for code in "second", "other code":
        outcome = attempt(code, off=0)
        assert (outcome.status, outcome.champion) == ("refused", "1")
        assert outcome.reasons == ["its weights were rolled back, as version 2"]
    status, _, error = command("rollback", "--workdir", tmp_path)
    assert (status, "no champion before version 1" in error) == (2, True)
    assert attempt("other weights", off=1).champion == "4"

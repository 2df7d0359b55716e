"""Evaluation, gate and registration on a real SQLite registry, with models of known quality."""

import contextlib
import logging
import shutil
import socket
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from mlflow import MlflowClient

from masktween.datasets.index import Index
from masktween.registry import succession
from masktween.steps import notify

NAME = "masktween-refiner"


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


def test_a_champion_of_the_sample_sets_no_pace_for_real_footage(attempt, monkeypatch):
    own = {"recipe": "tween-scratch"}  # which need not beat the default model
    assert attempt("toy", own, off=2).status == "promoted"
    monkeypatch.setattr(Index, "is_sample", False)
    assert attempt("real", own, off=1, cost=3).status == "promoted"
    assert "3.0 times as long" in attempt("slower", own, off=0, cost=9).reasons[0]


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
    monkeypatch.setattr(succession, "check_loads", lambda _: None)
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


def test_each_outcome_goes_to_the_webhook_with_a_link_to_its_run(attempt, webhook):
    outcomes = [
        attempt("held", {"promote": False}, off=1),
        attempt("a", off=1),
        attempt("b", off=2),
    ]
    assert [post["event"] for post in webhook] == ["passed", "promoted", "refused"]
    assert "does not beat the champion" in webhook[2]["reasons"][0]
    assert webhook[1]["link"].endswith(f"/#/experiments/1/runs/{outcomes[1].run_id}")


def test_a_webhook_that_is_down_neither_fails_the_run_nor_shows_its_address(
    attempt, monkeypatch, caplog
):
    monkeypatch.setattr(notify, "_RETRY", 1)
    monkeypatch.setattr(logging.getLogger("masktween"), "propagate", True)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv(notify.WEBHOOK, f"http://127.0.0.1:{closed.getsockname()[1]}/hunter2")
        assert attempt("first", off=1).status == "promoted"
    assert "was not told" in caplog.text
    assert "hunter2" not in caplog.text


class Killed(BaseException):
    pass


def test_a_registration_that_dies_at_any_write_makes_one_version_when_retried(
    attempt, tmp_path, monkeypatch
):
    attempt("first", off=2)
    writes, done, registry = [], set(), client(tmp_path)

    def deadly(name, write):
        def dying(self, *given, **named):
            """Just after each kind of write that has not been died at; then nothing is written."""
            if writes:
                raise Killed
            result = write(self, *given, **named)
            if (kind := (name, given[2:3] if "version_tag" in name else ())) not in done:
                writes.append(done.add(kind))
                raise Killed
            return result

        return dying

    names = "log_artifacts log_text create_model_version set_model_version_tag"
    for name in (*names.split(), "set_registered_model_tag", "set_registered_model_alias"):
        monkeypatch.setattr(MlflowClient, name, deadly(name, getattr(MlflowClient, name)))
    monkeypatch.setattr(succession, "_LEASE", 0)
    outcome = None
    while not outcome:
        writes.clear()
        with contextlib.suppress(Killed):
            outcome = attempt("second", off=0)
        champion = registry.get_model_version_by_alias(NAME, "champion")
        assert champion.tags["verdict"] in ("passed", "promoted")
        files = Path(urlsplit(champion.source).path)
        assert (files / "version.txt").read_text() == str(champion.version)
        assert (files / "artifacts" / "model" / "weights.safetensors").is_file()
    assert len(done) >= 8
    assert (outcome.status, outcome.champion) == ("promoted", "2")
    assert len(registry.search_model_versions()) == 2


def test_clearing_old_artifacts_breaks_neither_a_rerun_nor_a_rollback(
    attempt, tmp_path, command, monkeypatch
):
    monkeypatch.setattr(succession, "check_loads", lambda _: None)
    qualities = {"first": 2, "second": 0, "worse": 3}
    *_, refused = [attempt(code, off=off) for code, off in qualities.items()]
    for old in *qualities, f"mlartifacts/{refused.run_id}":
        shutil.rmtree(tmp_path / old)
    again = attempt("worse", off=3)
    assert (again.version, again.status, again.reasons) == ("3", "refused", refused.reasons)
    assert command("rollback", "--workdir", tmp_path)[1].startswith("Version 1 is the champion")

"""Evaluation, gate and registration of models whose quality is known."""

import json
from types import SimpleNamespace

import pytest

from masktween.datasets.index import Index
from masktween.labels import Patch
from masktween.models.filler import Guess
from masktween.recipes import resolve, trials
from masktween.recipes.tween import TweenRecipe
from masktween.steps.evaluate import evaluate
from masktween.steps.gate import gate
from masktween.steps.register import Evidence, register
from masktween.storage import write_text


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

    judged = {}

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
        if judged.get(code) != quality or not report.exists():
            evaluate(recipe, sample_index, evidence.model, out, report)
        judged[code] = quality
        gate(recipe, sample_index, evidence.model, out, code, tmp_path, evidence.verdict)
        meanwhile()
        return register(recipe, evidence, code, tmp_path, out / "outcome.json")

    return attempt

"""The share of each stage's steps that is spent waiting for data, in one short epoch.

python -m benchmarks.waiting DATA RECIPE BACKBONE_SAMPLES TRANSFORMER_SAMPLES

Give enough for many more steps than the six that a worker makes ahead.
"""

import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from masktween.datasets.source import Source
from masktween.recipes import resolve
from masktween.steps.preprocess import preprocess
from masktween.steps.train import train
from masktween.training.stream import Stream


def timed(stream: Stream, plain=Stream.__iter__):
    batches, waited, started = plain(stream), 0.0, time.perf_counter()
    for step in range(len(stream)):
        asked = time.perf_counter()
        batch = next(batches)
        waited += (now := time.perf_counter()) - asked
        if step == len(stream) - 1:
            print(f"{waited / (now - started):.0%} of {now - started:.0f} s", flush=True)
        yield batch


if __name__ == "__main__":
    data, name, *samples = sys.argv[1:]
    first, second = ({"epochs": 1, "epoch_samples": int(count)} for count in samples)
    recipe = resolve({"recipe": name, "backbone": first, "transformer": second})
    with tempfile.TemporaryDirectory() as temporary, patch.object(Stream, "__iter__", timed):
        scratch, model = Path(temporary), None
        preprocess([Source.resolve(data)], scratch / "index")
        for stage in recipe.stages:
            print(name, stage, end=": ")
            train(recipe, stage, scratch / "index", model, model := scratch / stage, scratch)

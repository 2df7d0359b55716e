"""What the DAG adds to its steps, and what a rerun costs, on the sample.

python -m benchmarks.orchestration

The same steps run in one process, with brief training, which changes neither figure.
"""

import os
import tempfile
from pathlib import Path

import yaml

from benchmarks.measure import command, python
from masktween import api

SETTINGS = {"backbone": {"epoch_samples": 32}, "transformer": {"epoch_samples": 32}}
STEPS = "fetch preprocess validate merge backbone transformer evaluate gate register"


if __name__ == "__main__":
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        api.sample("data")
        Path("params.yaml").write_text(yaml.dump({"data": "data/video", **SETTINGS}))
        alone, _ = python(
            "-c", f"from masktween.api.stages import stage; [*map(stage, {STEPS.split()})]"
        )
        changes = (f"--set={stage}={values}" for stage, values in SETTINGS.items())
        run = "run", "--data=data/video", "--workdir=dag", *changes
        first, again = (command(*run)[0] for _ in range(2))
    print(f"steps {alone:.0f} s; DAG {first:.0f} s, {first - alone:+.0f}; rerun {again:.0f} s")

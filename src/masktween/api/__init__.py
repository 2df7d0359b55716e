"""Each command as a Python function of the same name. Bad input raises `InputError`."""

from masktween.api.arrays import FilledFrame, fill_arrays, score_arrays
from masktween.api.converting import convert
from masktween.api.estimating import estimate
from masktween.api.filling import Filled, fill
from masktween.api.models import load_model
from masktween.api.pipeline import compile, recipes, run, sample, submit
from masktween.api.registry import lineage, rollback, serve
from masktween.api.scoring import Score, score
from masktween.errors import InputError
from masktween.filling.estimating import Estimate

__all__ = [
    "Estimate",
    "Filled",
    "FilledFrame",
    "InputError",
    "Score",
    "compile",
    "convert",
    "estimate",
    "fill",
    "fill_arrays",
    "lineage",
    "load_model",
    "recipes",
    "rollback",
    "run",
    "sample",
    "score",
    "score_arrays",
    "serve",
    "submit",
]

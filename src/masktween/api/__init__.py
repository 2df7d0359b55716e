"""Each command as a Python function of the same name. Bad input raises `InputError`."""

from masktween.api.arrays import FilledFrame, fill_arrays, score_arrays
from masktween.api.batch import fill_all
from masktween.api.cluster import compile, submit, submit_fill
from masktween.api.converting import convert
from masktween.api.estimating import estimate
from masktween.api.filling import fill
from masktween.api.models import load_model
from masktween.api.proposing import Proposed, propose
from masktween.api.registry import lineage, rollback, serve
from masktween.api.scoring import Score, score
from masktween.api.training import recipes, run, sample, study
from masktween.errors import InputError
from masktween.filling.estimating import Estimate
from masktween.steps.fill import Filled

__all__ = [
    "Estimate",
    "Filled",
    "FilledFrame",
    "InputError",
    "Proposed",
    "Score",
    "compile",
    "convert",
    "estimate",
    "fill",
    "fill_all",
    "fill_arrays",
    "lineage",
    "load_model",
    "propose",
    "recipes",
    "rollback",
    "run",
    "sample",
    "score",
    "score_arrays",
    "serve",
    "study",
    "submit",
    "submit_fill",
]

"""Each command as a Python function of the same name. Bad input raises `InputError`."""

from masktween.api.filling import fill, load_model
from masktween.api.pipeline import compile, recipes, run, sample
from masktween.api.scoring import Score, score
from masktween.errors import InputError

__all__ = [
    "InputError",
    "Score",
    "compile",
    "fill",
    "load_model",
    "recipes",
    "run",
    "sample",
    "score",
]

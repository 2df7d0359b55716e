"""Load a model by its name, folder or URI."""

from os import PathLike
from pathlib import Path

from masktween.models.filler import Filler
from masktween.registry.naming import named_filler

AnyPath = str | PathLike[str]
Model = AnyPath | Filler  # a name for `load_model`, or what that returned


def load_model(model: AnyPath = "default", workdir: AnyPath = "runs") -> Filler:
    """`default`, `interpolate`, `sam2`, a model folder, or an MLflow URI.

    A URI is looked up at MLFLOW_TRACKING_URI, or else in the registry under `workdir`.
    """
    return named_filler(str(model), Path(workdir))


def filler_of(model: Model, workdir: AnyPath = "runs") -> Filler:
    return load_model(model, workdir) if isinstance(model, str | PathLike) else model


def optional(path: AnyPath | None) -> Path | None:
    return None if path is None else Path(path)

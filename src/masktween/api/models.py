"""Load a model by its name, folder or URI."""

from os import PathLike
from pathlib import Path

from masktween.api.extras import require_extra
from masktween.errors import InputError
from masktween.models.filler import Filler
from masktween.models.folder import load_filler
from masktween.models.interpolate import Interpolator
from masktween.models.tween.settings import SHIPPED

AnyPath = str | PathLike[str]
Model = AnyPath | Filler  # a name for `load_model`, or what that returned


def load_model(model: AnyPath = "default", workdir: AnyPath = "runs") -> Filler:
    """`default`, `interpolate`, `sam2`, a model folder, or an MLflow URI.

    A URI is looked up at MLFLOW_TRACKING_URI, or else in the registry under `workdir`.
    """
    if model == "default":
        return load_filler(SHIPPED)
    if model == "interpolate":
        return Interpolator()
    if model == "sam2":
        require_extra("sam2", "--model sam2", "transformers")
        from masktween.models.sam2 import Sam2Filler

        return Sam2Filler()
    name = str(model)
    in_registry = name.startswith(("models:/", "runs:/"))
    if not in_registry and not Path(name).is_dir():
        raise InputError(
            f"unknown model {name!r}; give default, interpolate, sam2, a model folder, "
            "or an MLflow URI such as models:/masktween-refiner@champion"
        )
    if not in_registry:
        return load_filler(Path(name))
    require_extra("platform", "an MLflow URI", "mlflow")
    from masktween.registry.client import registered_folder

    with registered_folder(name, Path(workdir)) as folder:
        return load_filler(folder)


def filler_of(model: Model, workdir: AnyPath = "runs") -> Filler:
    return load_model(model, workdir) if isinstance(model, str | PathLike) else model


def optional(path: AnyPath | None) -> Path | None:
    return None if path is None else Path(path)

"""From what a user calls a model to the model."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from masktween.errors import InputError
from masktween.extras import require_extra
from masktween.models.filler import Filler
from masktween.models.folder import load_filler
from masktween.models.interpolate import Interpolator
from masktween.models.tween.settings import SHIPPED


def named_filler(name: str, workdir: Path) -> Filler:
    if name == "default":
        return load_filler(SHIPPED)
    if name == "interpolate":
        return Interpolator()
    if name == "sam2":
        require_extra("sam2", "--model sam2", "transformers")
        from masktween.models.sam2 import Sam2Filler

        return Sam2Filler()
    with named_folder(name, workdir, "default, interpolate, sam2, ") as folder:
        return load_filler(folder)


@contextmanager
def named_folder(name: str, workdir: Path, others: str = "") -> Iterator[Path]:
    if name.startswith(("models:/", "runs:/")):
        require_extra("serving", "an MLflow URI", "mlflow")
        from masktween.registry.client import Registry

        with Registry.opened(workdir, create=False) as registry, registry.model_folder(name) as at:
            yield at
    elif Path(name).is_dir():
        yield Path(name)
    else:
        raise InputError(
            f"unknown model {name!r}; give {others}a model folder, "
            "or an MLflow URI such as models:/masktween-refiner@champion"
        )


def resolved(name: str, workdir: Path) -> str:
    """With a version in place of an alias, which may move."""
    if not name.startswith("models:/"):
        return name
    from masktween.registry.client import Registry, version_uri

    with Registry.opened(workdir, create=False) as registry:
        return version_uri(registry.version(name))

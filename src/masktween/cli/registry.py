"""Commands for those who use the registry's models."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

_NAME = "masktween-refiner"
_CHAMPION = f"models:/{_NAME}@champion"
_Model = Annotated[str, Argument(help="models:/NAME@ALIAS or models:/NAME/VERSION.")]
_Workdir = Annotated[Path, Option(help="Holds the registry, unless MLFLOW_TRACKING_URI is set.")]


def serve(
    model: _Model = _CHAMPION,
    host: Annotated[
        str, Option(help="It has no authentication; widen this with care.")
    ] = "127.0.0.1",
    port: int = 8080,
    poll: Annotated[float, Option(help="Seconds between looks at the alias.")] = 10,
    workdir: _Workdir = Path("runs"),
) -> None:
    """Serve a registered model over HTTP, following promotions and rollbacks."""
    from masktween import api

    api.serve(model, host=host, port=port, poll=poll, workdir=workdir)


def rollback(
    name: Annotated[str, Argument(help="Of the registered model.")] = _NAME,
    workdir: _Workdir = Path("runs"),
) -> None:
    """Restore the previous champion. The weights that it replaces are never promoted again."""
    from masktween import api

    old, new = api.rollback(name, workdir=workdir)
    print(f"Version {new} is the champion of {name} again; version {old} is rolled back.")


def lineage(
    model: _Model = _CHAMPION,
    rebuild: Annotated[Path | None, Option(help="Train it again, into this new folder.")] = None,
    workdir: _Workdir = Path("runs"),
) -> None:
    """Print a version's data, code and settings as JSON, and rebuild it from them."""
    from masktween import api

    found = api.lineage(model, rebuild=rebuild, workdir=workdir)
    print(found.model_dump_json(indent=2, exclude_defaults=True))

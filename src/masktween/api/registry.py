"""Serve a registered model, take a promotion back, and trace a version."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from masktween.api.models import AnyPath
from masktween.errors import InputError
from masktween.extras import STEPS_NEED, require_extra
from masktween.settings import MODEL_NAME, RegistrySettings

if TYPE_CHECKING:
    from masktween.registry.lineage import Lineage

NAME = RegistrySettings().name
CHAMPION = f"models:/{NAME}@champion"


def serve(
    model: str = CHAMPION,
    *,
    host: str = "127.0.0.1",
    port: int = 8080,
    poll: float = 10,
    workdir: AnyPath = "runs",
) -> None:
    """Answer requests over HTTP until stopped, and look at the alias every `poll` seconds."""
    require_extra("serving", "serve", "mlflow", "fastapi", "uvicorn")
    if not (0 <= port < 2**16 and 0 < poll < 10**6):
        raise InputError("port is from 0 to 65535, and poll a number of seconds above 0")
    from masktween.serving import server
    from masktween.serving.following import Follower

    server.serve(Follower(model, Path(workdir)), host, port, poll)


def rollback(name: str = NAME, *, workdir: AnyPath = "runs") -> tuple[str, str]:
    """Make the champion before this one the champion. Return the old version and the new."""
    require_extra("serving", "rollback", "mlflow")
    if not re.fullmatch(MODEL_NAME, name):
        raise InputError(f"{name!r}: expected a registered model's name, such as {NAME}")
    from masktween.registry.client import Registry
    from masktween.registry.succession import roll_back

    with Registry.opened(Path(workdir), create=False) as registry:
        old, new = roll_back(registry, name)
    return str(old.version), str(new.version)


def lineage(
    model: str = CHAMPION, *, rebuild: AnyPath | None = None, workdir: AnyPath = "runs"
) -> "Lineage":
    """A version's data, code and settings. With `rebuild`, train it again into that new folder."""
    require_extra("platform", "lineage", *STEPS_NEED)
    from masktween.registry.client import Registry
    from masktween.registry.lineage import lineage_of

    with Registry.opened(Path(workdir), create=False) as registry:
        found = lineage_of(registry, model)
    if rebuild is None:
        return found
    from masktween.steps import rebuild as step

    return found.model_copy(
        update={"rebuilt_hash": step.rebuild(found, Path(rebuild), Path(workdir))}
    )

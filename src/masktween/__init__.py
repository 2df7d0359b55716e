"""Draw instance masks on some video frames; masktween fills in the rest."""

import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from masktween.api import (
        InputError,
        convert,
        estimate,
        fill,
        fill_arrays,
        load_model,
        propose,
        score,
        score_arrays,
    )

__all__ = [
    "InputError",
    "convert",
    "estimate",
    "fill",
    "fill_arrays",
    "load_model",
    "propose",
    "score",
    "score_arrays",
]

# Libraries read these as they are imported. A user's own value stands.
for _name, _value in {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "DVC_NO_ANALYTICS": "1",
}.items():
    os.environ.setdefault(_name, _value)


def __getattr__(name: str) -> Any:
    """The names above are imported when first used, so that the command's help is quick."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from masktween import api

    return getattr(api, name)

"""A clear message where an extra's libraries are not installed."""

from importlib.util import find_spec

from masktween.errors import InputError

STEPS_NEED = ("mlflow", "great_expectations", "lightning", "onnxscript")


def require_extra(extra: str, what: str, *modules: str) -> None:
    if missing := [module for module in modules if not find_spec(module)]:
        raise InputError(
            f"{what} needs {', '.join(missing)}; "
            f"in masktween's folder, run: pip install '.[{extra}]'"
        )

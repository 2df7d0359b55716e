"""What the code of both kinds of registered model needs. Those models import these names."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mlflow.exceptions import MlflowException

from masktween.errors import InputError

VERSION_FILE = "version.txt"  # in a registered model, since MLflow does not tell it its number


def version_of(folder: Path) -> str | None:
    number = folder.parents[1] / VERSION_FILE
    return number.read_text(encoding="utf-8") if number.exists() else None


@contextmanager
def as_bad_request() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise MlflowException.invalid_parameter_value(str(error)) from error

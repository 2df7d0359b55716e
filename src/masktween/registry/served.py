"""The registered model's code. MLflow runs this file, and takes the signature from its types."""

from pathlib import Path
from typing import Any

from mlflow.exceptions import MlflowException
from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel

from masktween.errors import InputError
from masktween.models.folder import load_filler
from masktween.registry.messages import VERSION_FILE, Answer, Request, answered, check_size


class Refiner(PythonModel):
    def load_context(self, context: Any) -> None:
        folder = Path(context.artifacts["model"])
        self._filler, number = load_filler(folder), folder.parents[1] / VERSION_FILE
        self._version = number.read_text(encoding="utf-8") if number.exists() else None

    def predict(self, model_input: list[Request], params: Any = None) -> list[Answer]:  # type: ignore[override]
        try:
            check_size(model_input)
            return [answered(self._filler, request, self._version) for request in model_input]
        except InputError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from error


set_model(Refiner())

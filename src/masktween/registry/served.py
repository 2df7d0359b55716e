"""The registered model's code. MLflow runs this file, and takes the signature from its types."""

from pathlib import Path
from typing import Any

from mlflow.exceptions import MlflowException
from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel

from masktween.errors import InputError
from masktween.models.folder import load_filler
from masktween.registry.messages import Answer, Request, answered


class Refiner(PythonModel):
    def load_context(self, context: Any) -> None:
        self._filler = load_filler(Path(context.artifacts["model"]))

    def predict(self, model_input: list[Request], params: Any = None) -> list[Answer]:  # type: ignore[override]
        try:
            return [answered(self._filler, request) for request in model_input]
        except InputError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from error


set_model(Refiner())

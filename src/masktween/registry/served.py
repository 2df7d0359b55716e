"""The registered model's code. MLflow runs this file, and takes the signature from its types."""

from pathlib import Path
from typing import Any

from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel

from masktween.models.folder import load_filler
from masktween.registry.messages import Answer, Request, answered, check_size
from masktween.registry.pyfuncs import as_bad_request, version_of


class Refiner(PythonModel):
    def load_context(self, context: Any) -> None:
        folder = Path(context.artifacts["model"])
        self._filler, self._version = load_filler(folder), version_of(folder)

    def predict(self, model_input: list[Request], params: Any = None) -> list[Answer]:  # type: ignore[override]
        with as_bad_request():
            check_size(model_input)
            return [answered(self._filler, request, self._version) for request in model_input]


set_model(Refiner())

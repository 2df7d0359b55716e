"""The registered model's code. MLflow runs this file, and takes the signature from its types."""

import base64
import binascii
from pathlib import Path
from typing import Any

from mlflow.exceptions import MlflowException
from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel
from pydantic import BaseModel, Field

from masktween import labels
from masktween.errors import InputError
from masktween.filling import fill_clip
from masktween.formats.frames import Frames
from masktween.formats.records import Record, checked_clip


class Frame(BaseModel):
    frame: int
    image: str  # a PNG or JPEG file in base64


class Keyframe(BaseModel):
    frame: int
    id: str
    category: str
    height: int
    width: int
    counts: str  # compressed COCO RLE


class Box(BaseModel):
    frame: int
    id: str
    x: float = Field(allow_inf_nan=False)
    y: float = Field(allow_inf_nan=False)
    w: float = Field(gt=0, allow_inf_nan=False)
    h: float = Field(gt=0, allow_inf_nan=False)


class Request(BaseModel):
    frames: list[Frame] = Field(min_length=1)
    keyframes: list[Keyframe]
    boxes: list[Box] | None = None


class Filled(Keyframe):
    confidence: float
    model: str


class Answer(BaseModel):
    masks: list[Filled]


class Refiner(PythonModel):
    def load_context(self, context: Any) -> None:
        from masktween.models.folder import load_filler

        self._filler = load_filler(Path(context.artifacts["model"]))

    def predict(self, model_input: list[Request], params: Any = None) -> list[Answer]:  # type: ignore[override]
        try:
            return [self._answer(request) for request in model_input]
        except (InputError, binascii.Error) as error:
            raise MlflowException.invalid_parameter_value(str(error)) from error

    def _answer(self, request: Request) -> Answer:
        frames = Frames({one.frame: base64.b64decode(one.image) for one in request.frames})
        keyframes = checked_clip(
            Record(
                f"keyframes[{number}]",
                labels.Mask(k.frame, k.id, k.category, labels.Rle(k.height, k.width, k.counts)),
            )
            for number, k in enumerate(request.keyframes)
        )
        boxes = None
        if request.boxes is not None:
            boxes = {(b.frame, b.id): labels.Box(b.x, b.y, b.w, b.h) for b in request.boxes}
        masks = [
            Filled(
                frame=mask.frame,
                id=mask.track,
                category=mask.category,
                height=mask.rle.height,
                width=mask.rle.width,
                counts=mask.rle.counts,
                confidence=mask.confidence,
                model=mask.origin,
            )
            for mask in fill_clip(self._filler, frames, keyframes, boxes).filled
        ]
        return Answer(masks=masks)


set_model(Refiner())

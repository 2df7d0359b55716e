"""What a served model is asked, and what it answers. Registered models import these names."""

import base64
import binascii
from collections.abc import Mapping

from pydantic import BaseModel, Field

from masktween import labels
from masktween.errors import InputError
from masktween.filling import fill_clip
from masktween.formats.frames import Frames
from masktween.formats.records import Record, checked_clip
from masktween.models.filler import Filler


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
    model: str  # names the weights
    version: str | None = None  # in the registry, where the server knows it


class Answer(BaseModel):
    masks: list[Filled]


def request_of(
    images: Mapping[int, bytes], keyframes: labels.Clip, boxes: labels.Boxes | None = None
) -> Request:
    """`images` are PNG or JPEG files, by frame."""
    drawn = [Box(frame=f, id=track, **box._asdict()) for (f, track), box in (boxes or {}).items()]
    return Request(
        frames=[Frame(frame=n, image=base64.b64encode(one).decode()) for n, one in images.items()],
        keyframes=[_keyframe(mask) for mask in keyframes.masks + keyframes.ignored],
        boxes=None if boxes is None else drawn,
    )


def answered(filler: Filler, request: Request, version: str | None = None) -> Answer:
    frames = _frames(request)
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
    return Answer(
        masks=[
            Filled(
                **dict(_keyframe(one)), confidence=one.confidence, model=one.origin, version=version
            )
            for one in fill_clip(filler, frames, keyframes, boxes).filled
        ]
    )


def _frames(request: Request) -> Frames:
    images: dict[int, bytes] = {}
    for number, one in enumerate(request.frames):
        if one.frame in images:
            raise InputError(f"frames[{number}]: frame {one.frame} is there twice")
        try:
            images[one.frame] = base64.b64decode(one.image)
        except (binascii.Error, ValueError) as error:
            raise InputError(f"frames[{number}]: its image is not base64") from error
    return Frames(images)


def _keyframe(mask: labels.Mask) -> Keyframe:
    size = {"height": mask.rle.height, "width": mask.rle.width}
    return Keyframe(
        frame=mask.frame, id=mask.track, category=mask.category, counts=mask.rle.counts, **size
    )

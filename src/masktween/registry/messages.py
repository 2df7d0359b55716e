"""What a served model is asked, and what it answers. Registered models import these names."""

import base64
import binascii
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence

from pydantic import BaseModel, Field

from masktween import labels
from masktween.errors import InputError
from masktween.filling import fill_clip
from masktween.formats.frames import Frames
from masktween.formats.records import Record, checked_clip
from masktween.models.filler import Filler
from masktween.models.proposer import Proposer
from masktween.proposing import LEAST, propose_clip

MAX_BYTES = 64 << 20  # of a call's body
_MAX_MASKS = 20_000  # that it may ask for; some minutes' work


class TooLargeError(InputError):
    pass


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


class Footage(BaseModel):
    frames: list[Frame] = Field(min_length=1)


class Request(Footage):
    keyframes: list[Keyframe]
    boxes: list[Box] | None = None


class Filled(Keyframe):
    confidence: float
    model: str  # names the weights
    version: str | None = None  # in the registry, if the model was loaded from there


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


def check_size(requests: Sequence[Footage]) -> None:
    masks = sum(
        _most_masks(one) if isinstance(one, Request) else len(one.frames) for one in requests
    )
    if sum(len(one.image) for request in requests for one in request.frames) > MAX_BYTES:
        cause = f"the frames are past the limit of {MAX_BYTES >> 20} MiB"
    elif masks > _MAX_MASKS:
        cause = f"{masks:,} masks are past the limit of {_MAX_MASKS:,}"
    else:
        return
    raise TooLargeError(f"{cause}; send the clip in parts")


def _most_masks(request: Request) -> int:
    """Its boxes, and the frames that its tracks span."""
    frames, spans = sorted(one.frame for one in request.frames), defaultdict(list)
    for keyframe in request.keyframes:
        spans[keyframe.id].append(bisect_left(frames, keyframe.frame))
    return max(len(request.boxes or ()), sum(max(own) - min(own) for own in spans.values()))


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
    return _answer(fill_clip(filler, frames, keyframes, boxes).filled, version)


def proposed(proposer: Proposer, request: Footage, version: str | None = None) -> Answer:
    return _answer(propose_clip(proposer, _frames(request), LEAST).masks, version)


def _answer(masks: Sequence[labels.Mask], version: str | None) -> Answer:
    return Answer(
        masks=[
            Filled(**dict(_keyframe(m)), confidence=m.confidence, model=m.origin, version=version)
            for m in masks
        ]
    )


def _frames(request: Footage) -> Frames:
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

"""SAM 2.1 as a filler: the peer that masktween's models are measured against."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torchvision.transforms.v2 import functional
from transformers import Sam2VideoInferenceSession, Sam2VideoModel
from transformers.image_utils import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD

from masktween.errors import InputError
from masktween.formats.frames import Frames
from masktween.labels import Box, Mask, Patch, Pixels, Window, cut
from masktween.models.fields import above, stretched
from masktween.models.filler import Gap, Guess
from masktween.models.weights import best_device

_WEIGHTS = "facebook/sam2.1-hiera-tiny"
_BEFORE, _MIDDLE, _AFTER = range(3)


class Sam2Filler:
    """Each frame is zoomed to its object, and prompted with both keyframes' masks."""

    name = "sam2"

    def __init__(self) -> None:
        self._device = best_device()
        fast = torch.cuda.is_available() or torch.cpu.get_capabilities().get("avx512_bf16")
        self._dtype = torch.bfloat16 if fast else torch.float32
        try:
            model: Any = Sam2VideoModel.from_pretrained(
                _WEIGHTS, dtype=self._dtype, use_safetensors=True
            )
        except OSError as error:
            raise InputError(f"cannot download {_WEIGHTS} from huggingface.co") from error
        self._model = model.to(self._device).eval()

    def fill(self, gaps: Sequence[Gap], frames: Frames) -> Iterator[Guess]:
        memories: dict[Mask, Any] = {}
        # Track by track, so that a keyframe is encoded once and soon forgotten.
        for gap in sorted(gaps, key=lambda gap: (gap.keyframes[0].track, min(gap.boxes))):
            memories = {
                keyframe: memories.get(keyframe) or self._remember(keyframe, gap, frames)
                for keyframe in gap.keyframes
            }
            for frame in gap.boxes:
                yield self._follow(gap, frame, frames, list(memories.values()))

    def _remember(self, keyframe: Mask, gap: Gap, frames: Frames) -> Any:
        patch = keyframe.rle.patch()
        window = _zoom(patch.box)
        if keyframe.frame in frames:
            image = cut(frames[keyframe.frame], window)
        else:  # the nearest frame of the gap stands in
            nearest = min(gap.boxes, key=lambda frame: abs(frame - keyframe.frame))
            image = cut(frames[nearest], _zoom(gap.box(nearest)))
        session = self._session()
        prompt = self._enlarged(patch.cut(window)[..., None]) >= 0.5
        session.add_mask_inputs(0, _BEFORE, prompt[None])
        session.obj_with_new_inputs = [0]
        self._model(session, _BEFORE, self._pixels(image))
        return session.output_dict_per_obj[0]["cond_frame_outputs"][_BEFORE]

    def _follow(self, gap: Gap, frame: int, frames: Frames, memories: list[Any]) -> Guess:
        window, session = _zoom(gap.box(frame)), self._session()
        prompts = zip((_BEFORE, _AFTER), memories, strict=False)
        session.output_dict_per_obj[0]["cond_frame_outputs"].update(prompts)
        pixels = self._pixels(cut(frames[frame], window))
        found = self._model(session, _MIDDLE, pixels, run_mem_encoder=False)
        logits = stretched(found.pred_masks[0, 0].float().cpu().numpy(), window)
        presence = float(found.object_score_logits.sigmoid())
        if drawn := gap.boxes[frame]:
            box = drawn.window()
            inside = above(cut(logits, box, window.left, window.top), 0)
            return Guess(gap, frame, Patch(box.left, box.top, inside), presence)
        patch = Patch(window.left, window.top, logits > 0) if presence > 0.5 else None
        return Guess(gap, frame, patch, presence)

    def _session(self) -> Any:
        device: Any = self._device
        session = Sam2VideoInferenceSession(
            inference_device=device, inference_state_device=device, dtype=self._dtype
        )
        session.obj_id_to_idx(0)
        return session

    def _enlarged(self, pixels: Pixels) -> Tensor:
        channels = torch.from_numpy(pixels.astype(np.float32)).permute(2, 0, 1)
        enlarged: Tensor = functional.resize(channels, [self._model.config.image_size] * 2)
        return enlarged

    def _pixels(self, image: Pixels) -> Tensor:
        scaled = self._enlarged(image) / 255
        pixels: Tensor = functional.normalize(scaled, IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD)
        return pixels


def _zoom(box: Box) -> Window:
    """A square of twice the box's longer side."""
    side = 2 * max(box.w, box.h)
    return Box(box.x + (box.w - side) / 2, box.y + (box.h - side) / 2, side, side).window()

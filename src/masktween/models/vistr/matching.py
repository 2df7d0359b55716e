"""Instance sequence matching: which slot answers for which track, through the whole clip."""

from typing import NamedTuple

import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor
from torchvision.ops import box_convert, box_iou

L1_WEIGHT, IOU_WEIGHT = 5, 2


class Tracks(NamedTuple):
    classes: Tensor  # (tracks,)
    is_shown: Tensor  # (tracks, frames)
    boxes: Tensor  # (tracks, frames, 4): centre and size, in shares of the frame
    masks: Tensor  # (tracks, frames, height, width) bytes, up to 255


def corners(boxes: Tensor) -> Tensor:
    found: Tensor = box_convert(boxes, "cxcywh", "xyxy")
    return found


@torch.no_grad()
def match(classes: Tensor, boxes: Tensor, true: Tracks) -> tuple[Tensor, Tensor]:
    """Of (slots, frames, ...) logits and boxes: the slots, and the track of each."""
    chances = classes.float().softmax(dim=-1)[..., true.classes].transpose(0, 1)
    ours, theirs = boxes.transpose(0, 1), true.boxes.transpose(0, 1)
    overlaps = torch.stack(
        [box_iou(*pair) for pair in zip(corners(ours), corners(theirs), strict=True)]
    )
    costs = L1_WEIGHT * torch.cdist(ours, theirs, 1) - IOU_WEIGHT * overlaps - chances
    shown = true.is_shown.T[:, None]  # (frames, 1, tracks), as costs are (frames, slots, tracks)
    means = torch.where(shown, costs, 0).sum(dim=0) / shown.sum(dim=0)
    slots, tracks = linear_sum_assignment(means.nan_to_num().cpu())
    return torch.tensor(slots, device=boxes.device), torch.tensor(tracks, device=boxes.device)

"""The Hungarian loss. Each part is a sum over the frames on which a track is shown."""

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import generalized_box_iou_loss, sigmoid_focal_loss

from masktween.models.vistr.matching import IOU_WEIGHT, L1_WEIGHT, Tracks, corners, match
from masktween.models.vistr.network import Found, Vistr
from masktween.models.vistr.segmenting import in_windows

_NO_OBJECT_WEIGHT = 0.1


def hungarian_loss(network: Vistr, found: Found, true: Tracks) -> Tensor:
    """Every decoder layer is matched on its own, and only the last draws masks."""
    loss, count = found.boxes.new_zeros(()), true.is_shown.sum()
    for classes, boxes in zip(found.classes, found.boxes, strict=True):
        slots, tracks = match(classes, boxes, true)
        own = Tracks(*(part[tracks] for part in true))
        loss = loss + class_loss(classes, slots, own) + box_loss(boxes[slots], own) / count
    logits, windows = network.masks(found, slots, (true.masks.shape[2], true.masks.shape[3]))
    return loss + mask_loss(logits, windows, own) / count


def class_loss(logits: Tensor, slots: Tensor, true: Tracks) -> Tensor:
    nothing = logits.shape[-1] - 1
    answers = torch.full(logits.shape[:2], nothing, device=logits.device)
    answers[slots] = torch.where(true.is_shown, true.classes[:, None], nothing)
    weights = torch.tensor([1.0] * nothing + [_NO_OBJECT_WEIGHT], device=logits.device)
    return functional.cross_entropy(logits.flatten(0, 1).float(), answers.flatten(), weights)


def box_loss(boxes: Tensor, true: Tracks) -> Tensor:
    ours, theirs = boxes[true.is_shown], true.boxes[true.is_shown]
    apart: Tensor = generalized_box_iou_loss(corners(ours), corners(theirs), "sum")
    return L1_WEIGHT * (ours - theirs).abs().sum() + IOU_WEIGHT * apart


def mask_loss(logits: Tensor, windows: Tensor | None, true: Tracks) -> Tensor:
    """Focal and Dice."""
    ours, theirs = logits[true.is_shown][:, None].float(), true.masks[true.is_shown][:, None] / 255
    if windows is None:
        ours = functional.interpolate(ours, theirs.shape[2:], mode="bilinear")
    else:
        own = torch.arange(len(theirs), device=theirs.device)
        theirs = in_windows(theirs, own, windows[true.is_shown], ours.shape[-1], 1)
    ours, theirs = ours.flatten(1), theirs.flatten(1)
    shared, both = (ours.sigmoid() * theirs).sum(dim=1), (ours.sigmoid() + theirs).sum(dim=1)
    focal: Tensor = sigmoid_focal_loss(ours, theirs, alpha=0.25, gamma=2).mean(dim=1)
    return (focal + 1 - (2 * shared + 1) / (both + 1)).sum()

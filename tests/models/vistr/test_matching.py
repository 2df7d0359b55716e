from itertools import permutations

import pytest
import torch
from torchvision.ops import box_iou

from masktween.models.vistr.losses import box_loss, class_loss
from masktween.models.vistr.matching import Tracks, corners, match


def drawn(seed, slots, tracks, frames=4):
    torch.manual_seed(seed)
    shown = torch.rand(tracks, frames) < 0.6
    shown[:, 0] |= ~shown.any(dim=1)
    boxes = (0.2 + 0.4 * torch.rand(tracks, frames, 4)) * shown[..., None]
    true = Tracks(torch.randint(3, (tracks,)), shown, boxes, torch.zeros(tracks, frames, 1, 1))
    return torch.randn(slots, frames, 4), 0.2 + 0.4 * torch.rand(slots, frames, 4), true


@pytest.mark.parametrize(("slots", "tracks"), [(4, 4), (5, 3), (2, 4), (1, 1)])
@pytest.mark.parametrize("seed", range(5))
def test_the_matcher_agrees_with_brute_force(seed, slots, tracks):
    logits, boxes, true = drawn(seed, slots, tracks)

    def cost(slot, track):
        parts = [
            5 * (boxes[slot, t] - true.boxes[track, t]).abs().sum()
            - 2 * box_iou(corners(boxes[slot, [t]]), corners(true.boxes[track, [t]]))
            - logits[slot, t].softmax(0)[true.classes[track]]
            for t in true.is_shown[track].nonzero()[:, 0].tolist()
        ]
        return float(sum(parts) / len(parts))

    costs = {(slot, track): cost(slot, track) for slot in range(slots) for track in range(tracks)}
    choices = (
        {pair for pair in enumerate(order) if pair in costs}
        for order in permutations(range(max(slots, tracks)))
    )
    full = (one for one in choices if len(one) == min(slots, tracks))
    best = min(full, key=lambda pairs: sum(map(costs.get, pairs)))
    assert set(zip(*(part.tolist() for part in match(logits, boxes, true)), strict=True)) == best


def test_a_perfect_answer_in_other_slots_costs_nothing_and_absent_frames_have_no_box():
    logits, boxes, true = drawn(0, 5, 3)
    slots = torch.tensor([4, 0, 2])
    logits[:] = torch.tensor([0, 0, 0, 50])
    logits[slots] = 50.0 * torch.eye(4)[torch.where(true.is_shown, true.classes[:, None], 3)]
    boxes[slots] = torch.where(true.is_shown[..., None], true.boxes, boxes[slots])
    found, tracks = match(logits, boxes, true)
    assert torch.equal(found, slots[tracks])
    own = Tracks(*(part[tracks] for part in true))
    assert class_loss(logits, found, own) + box_loss(boxes[found], own) < 1e-4

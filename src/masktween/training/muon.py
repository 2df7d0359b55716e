"""Muon: momentum, made orthogonal for each weight matrix. Torch's own takes no convolutions."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM, _SCALE_MEMORY = 0.92, 0.99
_QUINTIC = (3.4445, -4.775, 2.0315)  # of the Newton-Schulz step, by Keller Jordan
_MIN_RANK = 12  # a narrower weight, such as a bias, takes Adam's step


class Muon(torch.optim.Optimizer):
    """Every step has about the size that Adam's has at the same rate."""

    def __init__(self, parameters: Iterable[Any], rate: float, decay: float) -> None:
        super().__init__(parameters, {"lr": rate, "decay": decay})

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None:
                    self._move(weight.data, weight.grad, self.state[weight], group)
        return loss

    @staticmethod
    def _move(weight: Tensor, slope: Tensor, state: dict[str, Any], group: dict[str, Any]) -> None:
        is_matrix = weight.ndim > 1 and min(len(weight), weight.shape[1]) >= _MIN_RANK
        if not state:
            state["momentum"] = torch.zeros_like(weight)
            if not is_matrix:
                state["scale"] = slope.square()
        ahead = slope.lerp(state["momentum"].lerp_(slope, 1 - _MOMENTUM), _MOMENTUM)
        if is_matrix:
            rows = orthogonal(ahead.flatten(1))
            step = rows.view(weight.shape) * (0.2 * max(rows.shape) ** 0.5)
            weight.mul_(1 - group["lr"] * group["decay"])
        else:
            step = ahead / (state["scale"].lerp_(slope.square(), 1 - _SCALE_MEMORY).sqrt() + 1e-8)
        weight.sub_(step, alpha=group["lr"])


def orthogonal(matrix: Tensor) -> Tensor:
    """The same singular vectors, with every singular value near 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonal(matrix.T).T.contiguous()
    a, b, c = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-12)
    # The steps act on the small Gram matrix, and their product on the wide one only once.
    gram = matrix @ matrix.T
    product = identity = torch.eye(len(gram), device=gram.device)
    for _ in range(5):
        factor = torch.addmm(a * identity + b * gram, gram, gram, alpha=c)
        product, gram = factor @ product, factor @ gram @ factor
    return product @ matrix

"""Adam, with Muon's orthogonalised steps for the groups that ask for them.

torch.optim.Muon takes matrices alone, and the trainer checkpoints one optimiser.
"""

from typing import Any

import torch
from torch import Tensor

_QUINTIC = (3.4445, -4.7750, 2.0315)  # Jordan et al.'s Newton-Schulz coefficients
_ITERATIONS = 5
_MOMENTUM = 0.95
_BETAS = (0.9, 0.98)


def _orthogonalise(matrix: Tensor) -> Tensor:
    tall = matrix.shape[0] > matrix.shape[1]
    wide = matrix.T if tall else matrix
    fast = wide.is_cuda or torch.cpu._is_avx512_bf16_supported()
    wide = (wide / (wide.norm() + 1e-7)).to(torch.bfloat16 if fast else torch.float32)
    a, b, c = _QUINTIC
    for _ in range(_ITERATIONS):
        gram = wide @ wide.T
        wide = torch.addmm(wide, torch.addmm(gram, gram, gram, beta=b, alpha=c), wide, beta=a)
    return wide.T if tall else wide


class MuonAdam(torch.optim.Optimizer):
    def __init__(self, groups: list[dict[str, Any]]) -> None:
        super().__init__(groups, {"orthogonal": False, "weight_decay": 0.01})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is None:
                    continue
                state = self.state[weight]
                step = (
                    _muon(weight.grad, state) if group["orthogonal"] else _adam(weight.grad, state)
                )
                weight.mul_(1 - group["lr"] * group["weight_decay"]).add_(step, alpha=-group["lr"])


def _muon(gradient: Tensor, state: dict[str, Tensor]) -> Tensor:
    if not state:
        state["mean"] = torch.zeros_like(gradient)
    mean = state["mean"].lerp_(gradient, 1 - _MOMENTUM)
    # Scaled to the size of Adam's steps, so that one learning rate serves both.
    return _orthogonalise(gradient.lerp(mean, _MOMENTUM)) * (0.2 * max(gradient.shape) ** 0.5)


def _adam(gradient: Tensor, state: dict[str, Tensor]) -> Tensor:
    if not state:
        state |= {name: torch.zeros_like(gradient) for name in ("mean", "square")}
        state["step"] = torch.zeros(())
    count = state["step"].add_(1).item()
    mean = state["mean"].lerp_(gradient, 1 - _BETAS[0])
    square = state["square"].mul_(_BETAS[1]).addcmul_(gradient, gradient, value=1 - _BETAS[1])
    correction = (1 - _BETAS[1] ** count) ** 0.5 / (1 - _BETAS[0] ** count)
    return (mean / square.sqrt().add_(1e-9)).mul_(correction)

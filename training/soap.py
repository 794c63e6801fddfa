"""SOAP (Vyas and others, 2024): Adam, run in the eigenbasis of each weight matrix's gradient covariances.

For networks this small it adds little to a step, and needs far fewer steps than Adam.
"""

from collections.abc import Iterable
from typing import Any

import torch

MOMENTUM = 0.9
MEMORY = 0.99
EPSILON = 1e-8
# Steps between updates of the eigenbases.
REFRESH = 20


class Soap(torch.optim.Optimizer):
    """Its parameters are the `(weight, bias)` pairs of linear layers, in order. A bias is its weight's last column."""

    def __init__(self, parameters: Iterable[torch.nn.Parameter], lr: float) -> None:
        super().__init__(parameters, {"lr": lr})

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight, bias in zip(group["params"][::2], group["params"][1::2], strict=True):
                direction = _direction(self.state[weight], torch.cat([weight.grad, bias.grad[:, None]], dim=1))
                weight.sub_(direction[:, :-1], alpha=group["lr"])
                bias.sub_(direction[:, -1], alpha=group["lr"])


def _direction(state: dict[str, torch.Tensor], gradient: torch.Tensor) -> torch.Tensor:
    if not state:
        state |= {"step": torch.zeros(()), "mean": torch.zeros_like(gradient), "square": torch.zeros_like(gradient)}
        for side, size in zip(("left", "right"), gradient.shape, strict=True):
            state[f"{side}_covariance"] = gradient.new_zeros(size, size)
            state[f"{side}_basis"] = torch.eye(size, device=gradient.device)
    step = int(state["step"].add_(1))
    left, right = state["left_basis"], state["right_basis"]
    state["mean"].lerp_(gradient, 1 - MOMENTUM)
    state["square"].lerp_((left.T @ gradient @ right).square_(), 1 - MEMORY)
    scale = (1 - MEMORY**step) ** 0.5 / (1 - MOMENTUM**step)
    direction = left @ (left.T @ state["mean"] @ right).div_(state["square"].sqrt().add_(EPSILON)) @ right.T

    state["left_covariance"].addmm_(gradient, gradient.T, beta=MEMORY, alpha=1 - MEMORY)
    state["right_covariance"].addmm_(gradient.T, gradient, beta=MEMORY, alpha=1 - MEMORY)
    if step % REFRESH == 0 or step == 1:
        state["left_basis"], state["right_basis"] = (_eigenbasis(state[f"{it}_covariance"]) for it in ("left", "right"))
        # Carry the second moments over to the new axes.
        turn_left, turn_right = (state["left_basis"].T @ left).square_(), (right.T @ state["right_basis"]).square_()
        state["square"] = turn_left @ state["square"] @ turn_right
    return direction.mul_(scale)


def _eigenbasis(covariance: torch.Tensor) -> torch.Tensor:
    # Inputs that are always zero would leave the matrix singular, where `eigh` can fail to converge.
    precise = covariance.cpu().double().nan_to_num(0, 0, 0)
    precise.diagonal().add_(1e-9 * precise.trace() + 1e-30)
    return torch.linalg.eigh(precise).eigenvectors.to(covariance).contiguous()

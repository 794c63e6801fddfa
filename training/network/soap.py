"""SOAP (Vyas and others, 2024): Adam, run in the eigenbasis of each weight matrix's gradient covariances.

A step takes longer than Adam's, but far fewer are needed.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import torch

from ballyhoo.core.errors import InputError

MOMENTUM = 0.9
MEMORY = 0.99
EPSILON = 1e-8
# Steps between updates of the eigenbases.
REFRESH = 20
# The time of an eigenbasis grows with the cube of its side.
MAX_SIDE = 4096


class Soap(torch.optim.Optimizer):
    """SOAP as a torch optimiser. It takes any weight as a matrix with a row for each output.

    A bias that directly follows its weight, as in `module.parameters()`, joins it as the last column.

    Args:
        parameters: Tensors, or groups of them, each of which may have an `lr` of its own.
        lr: The learning rate.
    """

    def __init__(self, parameters: Iterable[torch.Tensor] | Iterable[dict[str, Any]], lr: float) -> None:
        super().__init__(parameters, {"lr": lr})

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        """Add a group without torch's method, whose import of its compiler takes a quarter of a short run."""
        group, given = self.defaults | param_group, param_group["params"]
        group["params"] = [given] if isinstance(given, torch.Tensor) else list(given)
        if others := sorted(group.keys() & {"betas", "eps", "momentum", "weight_decay"}):
            raise InputError(f"SOAP's only setting is lr, so a group cannot have {others[0]}.")
        if not group["lr"] >= 0:
            raise InputError(f"SOAP's learning rate must be 0 or more, not {group['lr']}.")
        for parameter in group["params"]:
            if max(_matrix(parameter).shape) > MAX_SIDE:
                raise InputError(
                    f"SOAP takes weights of up to {MAX_SIDE:,} rows and columns, and the network has one of shape "
                    f"{tuple(parameter.shape)}. Use Adam: in a recipe, set train.optimizer=adam."
                )
        self.param_groups.append(group)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Move each parameter that has a gradient. Any `closure` is called first, and its loss is returned."""
        with torch.enable_grad():
            loss = closure() if closure else None
        self._move()
        return loss

    @torch.no_grad()
    def _move(self) -> None:
        for group in self.param_groups:
            for block in _blocks(group["params"]):
                if all(part.grad is None for part in block):
                    continue
                gradients = [_matrix(torch.zeros_like(it) if it.grad is None else it.grad) for it in block]
                joined = torch.cat(gradients, dim=1)
                # Half precision is too coarse for covariances.
                direction = _direction(
                    self.state[block[0]], joined.to(torch.promote_types(joined.dtype, torch.float32))
                )
                for part, change in zip(block, direction.split([it.shape[1] for it in gradients], 1), strict=True):
                    if part.grad is not None:
                        part.sub_(change.reshape(part.shape), alpha=group["lr"])


def _blocks(parameters: Iterable[torch.Tensor]) -> list[list[torch.Tensor]]:
    """The parameters in groups: each weight with the bias that follows it, and any other parameter alone."""
    blocks: list[list[torch.Tensor]] = []
    for parameter in parameters:
        if blocks and _is_bias_of(blocks[-1][-1], parameter):
            blocks[-1].append(parameter)
        else:
            blocks.append([parameter])
    return blocks


def _is_bias_of(weight: torch.Tensor, parameter: torch.Tensor) -> bool:
    return weight.ndim > 1 and parameter.shape == weight.shape[:1]


def _matrix(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.reshape(len(tensor) if tensor.ndim else 1, -1)


def _direction(state: dict[str, torch.Tensor], gradient: torch.Tensor) -> torch.Tensor:
    if not state:
        state |= {"step": torch.zeros(()), "mean": torch.zeros_like(gradient), "square": torch.zeros_like(gradient)}
        for side, size in zip(("left", "right"), gradient.shape, strict=True):
            state[f"{side}_covariance"] = gradient.new_zeros(size, size)
            state[f"{side}_basis"] = torch.eye(size, dtype=gradient.dtype, device=gradient.device)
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


OPTIMIZERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "soap": Soap,
    "adam": partial(torch.optim.Adam, fused=True),
}

"""Policies as torch modules: a user's own, and the stock network. Only those who ask for one import this."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import nn

from ballyhoo.agents.learned.loose_state import as_array, load_loose_state
from ballyhoo.core.errors import InputError, brief
from ballyhoo.core.global_seeds import seeded_globals
from ballyhoo.envs.rules import Rules

ACTIVATION_MODULES: dict[str, type[nn.Module]] = {
    "relu": nn.ReLU,
    "tanh": nn.Tanh,
    "leaky_relu": nn.LeakyReLU,
    "elu": nn.ELU,
}


class Mlp(nn.Module):
    """Fully connected layers, of which the last gives a logit for each action and then the value."""

    def __init__(self, layers: Sequence[tuple[np.ndarray, np.ndarray]], activation: str) -> None:
        super().__init__()
        steps: list[nn.Module] = []
        for weight, bias in layers:
            linear = nn.utils.skip_init(nn.Linear, *weight.shape[::-1], dtype=torch.float32)
            linear.load_state_dict({"weight": torch.tensor(weight), "bias": torch.tensor(bias)})
            steps += [linear, ACTIVATION_MODULES[activation]()]
        self.stack = nn.Sequential(*steps[:-1])

    def forward(self, observations: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        outputs = self.stack(observations)
        return outputs[..., :-1], outputs[..., -1]


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Within this, torch's draws on the processor follow from `seed`. The caller's own generator is left as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Within this, torch uses that many threads."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def blamed(name: str, deed: str) -> Iterator[None]:
    """Turn an error in a user's module into one that names it."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"The network {name} {deed}: {type(error).__name__}: {error}") from error


def build(network: Any, name: str, rules: Rules) -> nn.Module:
    """`network(rules)`, if that gives a module, with the weights of any lazy layers."""
    with blamed(name, "cannot be built from the rules alone, as Net(rules)"), seeded_globals(torch.initial_seed()):
        module = network(rules)
    if not isinstance(module, nn.Module):
        raise InputError(f"The network {name} must be a torch.nn.Module, but it builds {brief(module)}.")
    if any(nn.parameter.is_lazy(tensor) for tensor in module.state_dict(keep_vars=True).values()):
        predict(module.eval(), name, np.zeros((2, rules.layout.size), np.float32), len(rules.action_names))
    return module


def outputs_of(module: nn.Module, name: str, observations: torch.Tensor, actions: int) -> torch.Tensor:
    """(N, actions + 1) float32 logits and value, if the module gives finite ones in the right shapes."""
    with blamed(name, f"fails on observations of shape {tuple(observations.shape)}"):
        floats = (parameter.dtype for parameter in module.parameters() if parameter.is_floating_point())
        given = module(observations.to(next(floats, torch.float32)))
    parts = given if isinstance(given, tuple | list) else [given]
    shapes = [tuple(it.shape) if isinstance(it, torch.Tensor) else type(it).__name__ for it in parts]
    if shapes != (wanted := [(len(observations), actions), (len(observations),)]):
        raise InputError(
            f"The network {name} must return logits of shape {wanted[0]} and values of shape {wanted[1]}, "
            f"but returns {', '.join(map(str, shapes))}."
        )
    outputs = torch.cat([parts[0], parts[1][:, None]], dim=1).float()
    if not outputs.detach().sum().isfinite():
        raise InputError(f"The network {name} gives NaN or infinite logits or values.")
    return outputs


def predict(module: nn.Module, name: str, observations: np.ndarray, actions: int) -> np.ndarray:
    """`outputs_of`, for arrays."""
    with torch.no_grad():
        device = next((parameter.device for parameter in module.parameters()), None)
        return outputs_of(module, name, torch.tensor(observations, device=device), actions).numpy(force=True)


def state_of(module: nn.Module, name: str) -> dict[str, np.ndarray]:
    """A copy of its parameters and buffers."""
    with blamed(name, "has a state_dict that cannot be stored as NumPy arrays"):
        return {key: as_array(it) for key, it in module.state_dict().items()}


def load_state(module: nn.Module, name: str, state: Mapping[str, np.ndarray], loose: Mapping[str, np.ndarray]) -> None:
    """Give it this `state_dict`, and these values from outside it."""
    with blamed(name, "does not fit the stored weights"):
        module.load_state_dict({key: torch.tensor(it) for key, it in state.items()})
        load_loose_state(module, loose)

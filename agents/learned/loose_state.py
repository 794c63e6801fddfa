"""What a torch module holds outside its `state_dict`, and would draw afresh or lose if it were built again.

That is its buffers with `persistent=False`, and any tensor, array or number that a user's class keeps as an attribute,
alone or in lists, tuples and dicts.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import torch
from torch import nn

_PLAIN_MODULE = vars(nn.Module())


def as_array(tensor: torch.Tensor) -> np.ndarray:
    """A copy. NumPy has no bfloat16, which float32 holds exactly."""
    wide = tensor.float() if tensor.dtype == torch.bfloat16 else tensor
    return np.array(wide.numpy(force=True), order="C")


def loose_state(module: nn.Module) -> dict[str, np.ndarray]:
    """A copy of each such value, by its path."""
    found = {}

    def note(path: str, value: Any) -> Any:
        array = as_array(value) if isinstance(value, torch.Tensor) else np.array(value, order="C")
        if array.dtype.kind in "biuf":
            found[path] = array
        return value

    for owner, name, path in _attributes(module):
        _mapped(getattr(owner, name), path, note)
    return found


def load_loose_state(module: nn.Module, state: Mapping[str, np.ndarray]) -> None:
    """Give the module the values that `loose_state` found in one like it."""

    def restored(path: str, fresh: Any) -> Any:
        if path not in state:
            return fresh
        if isinstance(fresh, torch.Tensor):
            stored = torch.tensor(state[path]).to(fresh)
            return fresh if fresh.shape == stored.shape and torch.equal(fresh, stored) else stored
        return state[path].copy() if isinstance(fresh, np.ndarray) else state[path].item()

    for owner, name, path in _attributes(module):
        fresh = getattr(owner, name)
        if fresh is None and path in state:
            # An attribute that the first forward pass fills in.
            setattr(owner, name, torch.tensor(state[path]) if state[path].ndim else state[path].item())
        else:
            setattr(owner, name, _mapped(fresh, path, restored))


def _attributes(module: nn.Module) -> Iterator[tuple[nn.Module, str, str]]:
    """Each attribute that may hold loose state: its module, its name and its path."""
    persistent = module.state_dict().keys()
    for prefix, owner in module.named_modules():
        names = [name for name, _ in owner.named_buffers(recurse=False)]
        if not type(owner).__module__.startswith("torch."):
            names += [name for name in vars(owner) if name not in _PLAIN_MODULE]
        for name in names:
            path = f"{prefix}.{name}" if prefix else name
            if path not in persistent:
                yield owner, name, path


def _mapped(value: Any, path: str, change: Callable[[str, Any], Any]) -> Any:
    """The value with `change(path, leaf)` in place of each tensor, array or number in it."""
    if isinstance(value, nn.Parameter):
        return value
    if isinstance(value, torch.Tensor | np.ndarray | np.number) or type(value) in (bool, int, float):
        return change(path, value)
    if type(value) in (list, tuple):
        items = [_mapped(item, f"{path}.{place}", change) for place, item in enumerate(value)]
        return value if all(new is old for new, old in zip(items, value, strict=True)) else type(value)(items)
    if type(value) is dict:
        entries = {key: _mapped(item, f"{path}.{key}", change) for key, item in value.items()}
        return value if all(entries[key] is item for key, item in value.items()) else entries
    return value

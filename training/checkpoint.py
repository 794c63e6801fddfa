"""Checkpoints: the learner and its games between two rollouts, in a safetensors file with a checksum."""

import json
import warnings
from pathlib import Path

import numpy as np
import torch

from ballyhoo.core.errors import InputError
from ballyhoo.core.files import check_format
from ballyhoo.core.tensors import read_tensors, write_tensors
from ballyhoo.training.arena import GameArena
from ballyhoo.training.ppo import TurnPPO
from ballyhoo.training.run_folder import Metrics

FORMAT = 1
# Newest first.
_FILES = ("checkpoint.safetensors", "checkpoint-before.safetensors")


def save(folder: Path, model: TurnPPO, arena: GameArena, metrics: Metrics) -> None:
    """Write a checkpoint, and keep the one before in case this one is ever damaged."""
    tensors = {f"network/{name}": value for name, value in model.policy.state_dict().items()}
    for parameter, state in model.policy.optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{parameter}/{name}": value for name, value in state.items()}
    arrays = {name: tensor.detach().cpu().contiguous().numpy() for name, tensor in tensors.items()}
    arrays |= {f"arena/{name}": value for name, value in arena.state().items()}
    progress = json.dumps({"format": FORMAT, "steps": model.num_timesteps, "metrics": metrics})
    arrays["progress"] = np.frombuffer(progress.encode(), np.uint8)
    newest, before = (folder / name for name in _FILES)
    if newest.exists():
        newest.replace(before)
    write_tensors(newest, arrays)


def restore(folder: Path, model: TurnPPO, arena: GameArena) -> Metrics:
    """Load the newest good checkpoint, and return the metrics so far. With none, the run starts from its beginning."""
    for path in (folder / name for name in _FILES):
        if not path.exists():
            continue
        if (arrays := read_tensors(path)) is None:
            warnings.warn(f"{path} is damaged, so training goes on from an earlier point.", stacklevel=2)
            path.replace(path.with_suffix(".damaged"))
            continue
        progress = json.loads(arrays["progress"].tobytes())
        check_format(progress["format"], FORMAT, f"The checkpoint {path}")
        try:
            _load(arrays, model, arena)
        except (RuntimeError, ValueError, KeyError):
            raise InputError(
                f"{path} does not fit the rules and recipe in run.json. Was one of them changed?"
            ) from None
        model.num_timesteps = progress["steps"]
        return progress["metrics"]
    return []


def _load(arrays: dict[str, np.ndarray], model: TurnPPO, arena: GameArena) -> None:
    def under(prefix: str) -> dict[str, np.ndarray]:
        return {name.removeprefix(prefix): value for name, value in arrays.items() if name.startswith(prefix)}

    model.policy.load_state_dict({name: torch.tensor(value) for name, value in under("network/").items()})
    optimizer = model.policy.optimizer.state_dict()
    for key, value in under("optimizer/").items():
        parameter, name = key.split("/")
        optimizer["state"].setdefault(int(parameter), {})[name] = torch.tensor(value)
    model.policy.optimizer.load_state_dict(optimizer)
    arena.restore(under("arena/"))

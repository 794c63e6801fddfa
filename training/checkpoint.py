"""Checkpoints: a learner and its games between two rollouts, in a safetensors file with a checksum."""

import json
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from stable_baselines3.common.logger import Logger

from ballyhoo.agents.policy import Policy
from ballyhoo.core.errors import InputError
from ballyhoo.core.files import check_format
from ballyhoo.core.tensors import Tensors, read_tensors, write_tensors
from ballyhoo.solvers.expert import ValueNetworks
from ballyhoo.training.run_folder import CHECKPOINTS, Metrics, description

FORMAT = 1


class Learner(Protocol):
    """What a run trains."""

    module: torch.nn.Module
    optimizers: Sequence[torch.optim.Optimizer]
    #: The steps that it has learned from, and the games as they stood then.
    steps: int
    games: Tensors

    def trained(self, command: str) -> Policy | ValueNetworks:
        """What it has learned so far."""

    def learn(self, go_on: Callable[[], bool], logger: Logger) -> int:
        """Train to the recipe's end, asking `go_on` before each rollout. Returns the steps played."""


def save(folder: Path, learner: Learner, metrics: Metrics, identity: dict[str, Any]) -> None:
    """Write a checkpoint, and keep the one before in case this one is ever damaged."""
    tensors = {f"network/{name}": value for name, value in learner.module.state_dict().items()}
    for number, optimizer in enumerate(learner.optimizers):
        for parameter, state in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer{number or ''}/{parameter}/{name}": value for name, value in state.items()}
    arrays = {name: tensor.detach().cpu().contiguous().numpy() for name, tensor in tensors.items()}
    arrays |= {f"arena/{name}": value for name, value in learner.games.items()}
    progress = {"format": FORMAT, "steps": learner.steps, "metrics": metrics, "identity": identity}
    arrays["progress"] = np.frombuffer(json.dumps(progress | {"run": description(folder)}).encode(), np.uint8)
    newest, before = (folder / name for name in CHECKPOINTS)
    if newest.exists():
        newest.replace(before)
    write_tensors(newest, arrays)


def restore(folder: Path, learner: Learner, identity: dict[str, Any]) -> Metrics:
    """Load the newest good checkpoint, and return the metrics so far. With none, the learner stays at its beginning."""
    for path in (folder / name for name in CHECKPOINTS):
        if not path.exists():
            continue
        if (arrays := read_tensors(path)) is None or "progress" not in arrays:
            warnings.warn(f"{path} is damaged, so it is set aside.", stacklevel=2)
            path.replace(path.with_suffix(".damaged"))
            continue
        progress = json.loads(arrays["progress"].tobytes())
        check_format(progress["format"], FORMAT, f"The checkpoint {path}")
        if changed := [name for name, was in progress.get("identity", {}).items() if identity.get(name, was) != was]:
            raise InputError(
                f"{path} was trained with another {changed[0]} than the run has now. Put it back, or start a new run."
            )
        try:
            _load(arrays, learner)
        except (RuntimeError, ValueError, KeyError):
            raise InputError(
                f"{path} does not fit the rules, recipe and network of the run. Was one of them changed?"
            ) from None
        learner.steps = progress["steps"]
        return progress["metrics"]
    return []


def _load(arrays: Tensors, learner: Learner) -> None:
    def under(prefix: str) -> Tensors:
        return {name.removeprefix(prefix): value for name, value in arrays.items() if name.startswith(prefix)}

    learner.module.load_state_dict({name: torch.tensor(value) for name, value in under("network/").items()})
    for number, optimizer in enumerate(learner.optimizers):
        state = optimizer.state_dict()
        for key, value in under(f"optimizer{number or ''}/").items():
            parameter, name = key.split("/")
            state["state"].setdefault(int(parameter), {})[name] = torch.tensor(value)
        optimizer.load_state_dict(state)
    learner.games = under("arena/")

"""What the trainers that use torch share: their checkpoints, and their log."""

from abc import abstractmethod
from collections.abc import Sequence
from numbers import Real
from typing import Any

import torch

from ballyhoo.agents.learned.loose_state import as_array
from ballyhoo.agents.learned.policy import Policy
from ballyhoo.agents.learned.stored import stored_agent
from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.core.errors import InputError
from ballyhoo.core.tensors import Tensors, under
from ballyhoo.solvers.expert import ValueNetworks
from ballyhoo.training.learner import Setting, Trainer
from ballyhoo.training.sb3.tensorboard_log import tensorboard_logger


class TorchTrainer(Trainer):
    """A subclass sets `module` and `optimizers`, and records its own figures with `logger`."""

    module: torch.nn.Module
    optimizers: Sequence[torch.optim.Optimizer]

    def __init__(self, setting: Setting) -> None:
        self.setting, self.logger = setting, tensorboard_logger(setting.folder / "tensorboard")

    @abstractmethod
    def trained(self, command: str = "") -> Policy | ValueNetworks:
        """A copy of the weights as they stand."""

    def agent(self) -> AgentFactory:
        if not all(parameter.isfinite().all() for parameter in self.module.parameters()):
            raise InputError("Training diverged: the weights are no longer finite. Lower train.learning_rate.")
        return stored_agent("learner", self.trained(self.setting.command))

    def log(self, scores: dict[str, float]) -> dict[str, float]:
        """The numbers recorded since the last call. Anything else that a callback recorded goes only to TensorBoard."""
        numbers = {}
        recorded: dict[str, Any] = self.logger.name_to_value
        for key, value in recorded.items():
            number = value.item() if getattr(value, "shape", None) in ((), (1,)) else value
            if isinstance(number, Real) and "csv" not in self.logger.name_to_excluded[key]:
                numbers[key.removeprefix("train/")] = float(number)
        for name, score in scores.items():
            self.logger.record(f"eval/{name}", score)
        self.logger.dump(self.steps)
        return numbers

    def state(self) -> Tensors:
        tensors = {f"network/{name}": value for name, value in self.module.state_dict().items()}
        for number, optimizer in enumerate(self.optimizers):
            for place, parameter in enumerate(optimizer.param_groups[0]["params"]):
                state = optimizer.state.get(parameter, {})
                tensors |= {f"{_optimizer_prefix(number)}{place}/{name}": value for name, value in state.items()}
        return {name: as_array(tensor) for name, tensor in tensors.items()}

    def restore(self, state: Tensors, steps: int) -> None:
        super().restore(state, steps)
        self.module.load_state_dict({name: torch.tensor(value) for name, value in under("network/", state).items()})
        # An optimiser's own `load_state_dict` would lose the strides of its moments, and the precision of SOAP's.
        for number, optimizer in enumerate(self.optimizers):
            parameters = optimizer.param_groups[0]["params"]
            for key, value in under(_optimizer_prefix(number), state).items():
                place, name = key.split("/")
                parameter, tensor = parameters[int(place)], torch.tensor(value)
                if name.startswith("exp_avg"):
                    # Fused Adam takes its moments to be laid out as their weight is.
                    tensor = torch.empty_like(parameter).copy_(tensor)
                optimizer.state[parameter][name] = tensor.to(parameter.device)


def _optimizer_prefix(number: int) -> str:
    return f"optimizer{number}/" if number else "optimizer/"

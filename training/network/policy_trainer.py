"""A trainer of one policy in an arena, whose checkpoints also hold the games in progress."""

from dataclasses import replace

from ballyhoo.agents.learned.loose_state import load_loose_state, loose_state
from ballyhoo.agents.learned.policy import Policy
from ballyhoo.core.tensors import Tensors, under
from ballyhoo.training.arena import GameArena
from ballyhoo.training.learner import Setting
from ballyhoo.training.network.own import ModulePolicy
from ballyhoo.training.network.stock import MaskedPolicy
from ballyhoo.training.network.trainer import TorchTrainer


class PolicyTrainer(TorchTrainer):
    """`taught_by` names the teacher of the policy or of its ancestor, and is empty if there was none."""

    module: MaskedPolicy

    def __init__(self, setting: Setting, arena: GameArena, policy: MaskedPolicy, taught_by: str) -> None:
        super().__init__(setting)
        self.arena, self.module, self.optimizers = arena, policy, [policy.optimizer]
        self._taught_by = taught_by

    def trained(self, command: str = "") -> Policy:
        return replace(self.module.trained(self.arena.rules, command), teacher=self._taught_by)

    def position(self) -> Tensors:
        """A copy of whatever playing changes: the games, and anything that a user's module keeps as it plays."""
        position = {f"arena/{name}": array.copy() for name, array in self.arena.state().items()}
        if isinstance(self.module, ModulePolicy):
            position |= {f"loose/{name}": array for name, array in loose_state(self.module.module).items()}
        return position

    def state(self) -> Tensors:
        return super().state() | self.position()

    def restore(self, state: Tensors, steps: int) -> None:
        super().restore(state, steps)
        if isinstance(self.module, ModulePolicy):
            load_loose_state(self.module.module, under("loose/", state))
        self.arena.restore(under("arena/", state))

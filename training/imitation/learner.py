"""Imitation of a teacher, as a learner."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ballyhoo.agents.learned.own_network import NetworkClass, network_class, network_identity
from ballyhoo.agents.learned.policy import POLICY_FILE, Policy
from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.agents.naming.identity import identity_of
from ballyhoo.agents.naming.names import agent_factory
from ballyhoo.configs.config_file import Source
from ballyhoo.configs.recipe import ImitationRecipe
from ballyhoo.configs.settings import IMITATION, resolve_imitation
from ballyhoo.core.errors import InputError
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.conditions import is_text_agent
from ballyhoo.training.given import Given
from ballyhoo.training.learner import Learner, Setting, Trainer, require_training
from ballyhoo.training.network.choice import asks_for_layers, try_network


@dataclass(frozen=True)
class Imitation(Learner):
    kind = IMITATION
    recipe_class = ImitationRecipe
    weights_file = POLICY_FILE
    takes_device = True

    recipe: ImitationRecipe
    teacher: AgentFactory
    network: NetworkClass | None = None

    @classmethod
    def resolve(cls, game: str, sources: Sequence[Source]) -> tuple[Rules, ImitationRecipe]:
        return resolve_imitation(game, sources)

    @classmethod
    def checked(
        cls, rules: Rules, recipe: ImitationRecipe, given: Given, sources: Sequence[Source], folder: Path
    ) -> Self:
        teacher = agent_factory(recipe.imitate if given.imitate is None else given.imitate, rules)
        if is_text_agent(teacher, rules) and not any("steps" in it.train for it in sources if not it.is_preset):
            raise InputError(
                f"{teacher.name} would be asked for a reply at each of {recipe.steps:,} steps. Give --steps."
            )
        require_training()
        network = network_class(given.network or recipe.network) if recipe.network else None
        if network:
            if asks_for_layers(sources):
                raise InputError("train.layers cannot change your own network. Leave it out.")
            try_network(network, rules, recipe)
        return cls(rules, recipe, teacher, network)

    @contextmanager
    def start(self, setting: Setting) -> Iterator[Trainer]:
        from ballyhoo.training.imitation.pupil import Pupil
        from ballyhoo.training.network.passes import libraries_on_one_thread

        with libraries_on_one_thread():
            yield Pupil(self.rules, self.recipe, setting, self.teacher, self.network)

    def fingerprints(self) -> dict[str, str | None]:
        found = {"teacher": identity_of(self.teacher, self.rules)}
        if self.network:
            found["network"] = network_identity(self.network) or None
        return found

    def agent_of(self, weights: Policy) -> Policy:
        return weights.with_network(self.network) if self.network else weights

"""Masked PPO as a learner: its opponents, a user's own network, and the policy that it starts from."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ballyhoo.agents.learned.own_network import NetworkClass, network_class, network_identity
from ballyhoo.agents.learned.policy import POLICY_FILE, Policy
from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.agents.naming.identity import identity_of
from ballyhoo.agents.naming.names import start_of
from ballyhoo.agents.naming.pools import AgentPool
from ballyhoo.configs.config_file import Source
from ballyhoo.configs.recipe import Recipe
from ballyhoo.configs.settings import PPO, resolve
from ballyhoo.core.errors import InputError, brief, fold
from ballyhoo.core.importing import import_name
from ballyhoo.envs.adapters.opponents.actors import default_deals
from ballyhoo.envs.rules import Rules
from ballyhoo.training.given import Given
from ballyhoo.training.learner import Learner, Setting, Trainer, require_training
from ballyhoo.training.network.choice import asks_for_layers, try_network

INIT_FILE = "init.safetensors"


@dataclass(frozen=True)
class Ppo(Learner):
    kind = PPO
    recipe_class = Recipe
    weights_file = POLICY_FILE
    takes_device = takes_callbacks = True

    recipe: Recipe
    pool: AgentPool
    network: NetworkClass | None = None
    init: Policy | None = None

    @classmethod
    def resolve(cls, game: str, sources: Sequence[Source]) -> tuple[Rules, Recipe]:
        return resolve(game, sources)

    @classmethod
    def checked(cls, rules: Rules, recipe: Recipe, given: Given, sources: Sequence[Source], folder: Path) -> Self:
        pool = AgentPool.of(recipe.opponent if given.opponent is None else given.opponent, rules)
        if rules.players == 1 and not pool.is_self_play:
            raise InputError("Solitaire has no opponent. Leave out --opponent.")
        recipe = _head_start_among(pool, rules, recipe, sources)
        require_training()
        network = network_class(given.network or recipe.network) if recipe.network else None
        init = _starting_policy(rules, recipe, given, network, folder) if recipe.init else None
        if init and init.own and not network:
            network = init.own.network
            recipe = recipe.changed_to(network=import_name(network))
        if network:
            try_network(network, rules, recipe)
        widths = tuple(len(bias) for _, bias in init.layers[:-1]) if init and not network else recipe.layers
        if asks_for_layers(sources) and (network or widths != recipe.layers):
            cause = "your own network" if network else f"{recipe.init}, whose layers are {list(widths)}"
            raise InputError(f"train.layers cannot change {cause}. Leave it out.")
        return cls(rules, recipe.changed_to(layers=widths), pool, network, init)

    @contextmanager
    def start(self, setting: Setting) -> Iterator[Trainer]:
        from ballyhoo.training.network.passes import libraries_on_one_thread
        from ballyhoo.training.ppo.trainer import PpoTrainer

        with libraries_on_one_thread():
            yield PpoTrainer(self.rules, self.recipe, setting, self.pool, self.network, self.init)

    @property
    def opponents(self) -> Sequence[AgentFactory]:
        return self.pool.agents

    @property
    def scored_against(self) -> AgentFactory | None:
        return self.pool.only

    def fingerprints(self) -> dict[str, str | None]:
        found = {
            "opponent" if self.pool.only else f"opponent {agent.name}": identity_of(agent, self.rules)
            for agent in self.pool.agents
        }
        if self.network:
            found["network"] = network_identity(self.network) or None
        return found

    def keep_inputs(self, folder: Path) -> None:
        if self.init:
            self.init.save(folder / INIT_FILE)

    def agent_of(self, weights: Policy) -> Policy:
        return weights.with_network(self.network) if self.network else weights


def _head_start_among(pool: AgentPool, rules: Rules, recipe: Recipe, sources: Sequence[Source]) -> Recipe:
    """The recipe, without its preset's head start if an opponent knows only the positions that real play gives."""
    solvers = [it.name for it in pool.agents if recipe.head_start and default_deals(it.make(rules, 0))]
    if not solvers:
        return recipe
    if any(fold(key) in ("head_start", "late_start") for it in sources if not it.is_preset for key in it.train):
        raise InputError(
            f"{solvers[0]} cannot play from a head start, which is outside the rules. Set train.head_start=0."
        )
    return recipe.changed_to(head_start=0.0, late_start=False)


def _starting_policy(rules: Rules, recipe: Recipe, given: Given, network: NetworkClass | None, folder: Path) -> Policy:
    policy = None
    if (folder / INIT_FILE).is_file():
        # The run's own copy, since what it was copied from may have changed.
        with suppress(InputError):
            policy = Policy.load(folder / INIT_FILE)
    policy = policy or start_of(given.init or recipe.init, rules)
    if network:
        return policy.with_network(network, recipe.init)
    if policy.own and not policy.own.network:
        raise InputError(f"{recipe.init} has the network {brief(policy.own.name)}. Name it again, with --network.")
    return policy

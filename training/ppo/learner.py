"""Masked PPO as a learner: its opponents, a user's own network, and the policy that it starts from."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

from ballyhoo.agents.learned.own_network import NetworkClass
from ballyhoo.agents.learned.policy import POLICY_FILE, Policy
from ballyhoo.agents.naming.factory import AgentFactory, AgentSpec
from ballyhoo.agents.naming.identity import policy_identity
from ballyhoo.agents.naming.names import start_of
from ballyhoo.agents.naming.pools import PAST, SELF_PLAY, AgentPool, PoolSpec, entries
from ballyhoo.configs.config_file import Source
from ballyhoo.configs.recipe import Recipe
from ballyhoo.configs.settings import given_object
from ballyhoo.core.errors import InputError, brief, fold
from ballyhoo.core.importing import import_name
from ballyhoo.envs.adapters.opponents.actors import default_deals, remembers
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.conditions import is_text_agent
from ballyhoo.training.frozen_agents import agent_or_copy, keep_copy
from ballyhoo.training.learner import Input, Learner, Setting, Trainer, require_training
from ballyhoo.training.network.choice import asks_for_layers, check_device, own_network, tried_network
from ballyhoo.training.ppo.settings import BENCHMARK_SETTING, ppo_settings
from ballyhoo.training.text_partners import announce_size, check_size

INIT_FILE = "init.safetensors"


@dataclass(frozen=True)
class Ppo(Learner):
    kind = "ppo"
    recipe_class = Recipe
    weights_file = POLICY_FILE
    extras = ("device", "callbacks")
    outside_help: ClassVar[Mapping[str, str]] = {"init": "a warm start", "opponent": "an opponent"}

    recipe: Recipe
    pool: AgentPool
    network: NetworkClass | None
    init: Policy | None
    device: str
    callbacks: Any

    @classmethod
    def resolve(cls, game: str, sources: Sequence[Source]) -> tuple[Rules, Recipe]:
        return ppo_settings(game, sources)

    @classmethod
    def earlier_recipe(cls, game: str, sources: Sequence[Source]) -> Recipe:
        return ppo_settings(game, sources, follows_budget=False)[1]

    @classmethod
    def checked(cls, rules: Rules, recipe: Recipe, sources: Sequence[Source], folder: Path) -> Self:
        pool = _pool(given_object(sources, "opponent", recipe.opponent), rules, folder)
        if rules.players == 1 and not pool.is_self_play:
            raise InputError("Solitaire has no opponent. Leave out --opponent.")
        recipe = _head_start_among(pool, rules, recipe, sources)
        check_size(pool.agents, rules, recipe, sources)
        require_training()
        inputs = {
            "opponent" if pool.only else f"opponent {agent.name}": Input.of_agent(agent, rules) for agent in pool.agents
        }
        network, init = own_network(recipe, sources), None
        if recipe.init:
            init = _starting_policy(rules, recipe, given_object(sources, "init", recipe.init), network, folder)
            inputs["init"] = Input(policy_identity(init))
            if init.own and not network:
                network = init.own.network
                recipe = recipe.changed_to(network=import_name(network))
        if network:
            inputs["network"] = tried_network(network, rules, recipe)
        widths = tuple(len(bias) for _, bias in init.layers[:-1]) if init and not network else recipe.layers
        if asks_for_layers(sources) and (network or widths != recipe.layers):
            cause = "your own network" if network else f"{recipe.init}, whose layers are {list(widths)}"
            raise InputError(f"train.layers cannot change {cause}. Leave it out.")
        device, callbacks = given_object(sources, "device", "cpu"), given_object(sources, "callbacks")
        return cls(rules, recipe.changed_to(layers=widths), inputs, pool, network, init, device, callbacks)

    @classmethod
    def benchmark_setting(cls, sources: Sequence[Source]) -> Source:
        setting = Source("", train=BENCHMARK_SETTING)
        return setting.without("layers") if given_object(sources, "network") else setting

    @classmethod
    def edits_games(cls, recipe: Recipe) -> bool:
        return recipe.head_start > 0

    @contextmanager
    def start(self, setting: Setting) -> Iterator[Trainer]:
        from ballyhoo.training.network.passes import libraries_on_one_thread
        from ballyhoo.training.ppo.trainer import PpoTrainer

        self.check_can_start()
        announce_size(self.opponents, self.rules, self.recipe.total_steps * (self.rules.players - 1))
        with libraries_on_one_thread():
            yield PpoTrainer(self, setting)

    def check_can_start(self) -> None:
        check_device(self.device)

    @property
    def users_code(self) -> Sequence[NetworkClass]:
        return [self.network] if self.network else []

    @property
    def opponents(self) -> Sequence[AgentFactory]:
        return self.pool.agents

    @property
    def scored_against(self) -> AgentFactory | None:
        only = self.pool.only
        return None if only and is_text_agent(only, self.rules) else only

    def doubts_on_resuming(self) -> list[str]:
        doubts = []
        for role, known in self.inputs.items():
            if role.startswith("opponent") and known.identity is None:
                doubts.append(f"The {role} has no `identity`, so it is taken on trust that it has not changed.")
        for opponent in self.opponents:
            if remembers(opponent.make(self.rules, 0)):
                doubts.append(f"The opponent {opponent.name} has forgotten the games in progress.")
        return doubts

    def keep_inputs(self, folder: Path) -> None:
        for place, member in enumerate(self.pool.members):
            if isinstance(member, AgentFactory):
                keep_copy(member, _opponent_file(folder, place))
        if self.init:
            self.init.save(folder / INIT_FILE)

    def agent_of(self, weights: Policy) -> Policy:
        return weights.with_network(self.network) if self.network else weights


def _opponent_file(folder: Path, place: int) -> Path:
    return folder / f"opponent-{place + 1}.safetensors"


def _pool(spec: PoolSpec, rules: Rules, folder: Path) -> AgentPool:
    """The pool, with the run's own copy of any stored opponent that can no longer be found."""
    members, weights = zip(*entries(spec), strict=True)
    found = [
        fold(member)
        if isinstance(member, str) and fold(member) in (SELF_PLAY, PAST)
        else agent_or_copy(member, rules, _opponent_file(folder, place))
        for place, member in enumerate(members)
    ]
    return AgentPool(tuple(found), weights)


def _head_start_among(pool: AgentPool, rules: Rules, recipe: Recipe, sources: Sequence[Source]) -> Recipe:
    """The recipe, without its preset's head start if an opponent knows only the positions that real play gives."""
    solvers = [it.name for it in pool.agents if recipe.head_start and default_deals(it.make(rules, 0))]
    if not solvers:
        return recipe
    if any(it.sets("head_start") or it.sets("late_start") for it in sources if not it.is_preset):
        raise InputError(
            f"{solvers[0]} cannot play from a head start, which is outside the rules. Set train.head_start=0."
        )
    return recipe.changed_to(head_start=0.0, late_start=False)


def _starting_policy(
    rules: Rules, recipe: Recipe, start: AgentSpec, network: NetworkClass | None, folder: Path
) -> Policy:
    policy = None
    if (folder / INIT_FILE).is_file():
        # The run's own copy, since what it was copied from may have changed.
        with suppress(InputError):
            policy = Policy.load(folder / INIT_FILE)
    policy = policy or start_of(start, rules)
    if network:
        return policy.with_network(network, recipe.init)
    if policy.own and not policy.own.network:
        raise InputError(f"{recipe.init} has the network {brief(policy.own.name)}. Name it again, with --network.")
    return policy

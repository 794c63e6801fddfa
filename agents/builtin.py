"""The built-in agents, by name: `random`, the game's own baselines, `optimal`, `expert` and `pretrained`."""

import hashlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.baselines.random import RandomAgent
from ballyhoo.agents.factory import AgentFactory
from ballyhoo.agents.learned import LearnedAgent, learned
from ballyhoo.agents.own_network import network_identity
from ballyhoo.agents.policy import Policy
from ballyhoo.core.errors import InputError, choose
from ballyhoo.envs.adapters.spaces import check_shapes
from ballyhoo.envs.catalog import game_id, load_game
from ballyhoo.envs.game import Part
from ballyhoo.envs.rules import Rules
from ballyhoo.solvers.expert import EXPERT_FILE, ValueNetworks
from ballyhoo.solvers.judges import needs_expert, solver_for, win_solver
from ballyhoo.solvers.solver import Solver

PRETRAINED = Path(__file__).parent / "pretrained"


@dataclass(frozen=True)
class Baselines(Part):
    """A game's scripted agents by name, weakest first. `heuristic`, if there is one, is the usual opponent."""

    agents: Mapping[str, Callable[[Any, int], Agent]] = field(default_factory=dict)


@dataclass(frozen=True)
class Pretrained(Part):
    """The folder of a game's shipped policies, each named after its preset."""

    what = "pretrained agent"
    folder: Path


def baselines(game: str | Rules) -> list[str]:
    """The names of the agents that every result is compared with."""
    return ["random", *load_game(game).part(Baselines).agents]


def usual_opponent(rules: Rules) -> str:
    """`heuristic`, or else the game's last baseline."""
    return "heuristic" if "heuristic" in baselines(rules) else baselines(rules)[-1]


def builtin_names(game: str | Rules) -> list[str]:
    """Every name that `builtin` knows."""
    return [*baselines(game), "optimal", "expert", "pretrained"]


class OptimalAgent(Agent):
    """Takes the action that its solver values most."""

    def __init__(self, solver: Solver, rules: Rules, seed: int | None = None) -> None:
        super().__init__(rules, seed)
        self.solver = solver
        self.note = solver.note
        self.solves_deals = rules.has_deal and solver.objective == "money"

    def act_batch(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        check_shapes(self.rules, observations, masks)
        actions, live = np.zeros(len(masks), np.int64), np.flatnonzero(np.any(masks, axis=1))
        observations, masks = np.asarray(observations)[live], np.asarray(masks)[live]
        actions[live] = self.solver.best_actions(observations, self.solver.batch_values(observations, masks))
        return actions


def _optimal(rules: Rules, seed: int) -> Agent:
    return OptimalAgent(solver_for(rules), rules, seed)


@dataclass(frozen=True)
class ExpertMaker:
    """Builds the agent that plays to win by these networks, or by those that ship."""

    networks: ValueNetworks | None = None

    def __call__(self, rules: Rules, seed: int) -> Agent:
        return OptimalAgent(win_solver(rules, self.networks), rules, seed)


def builtin(name: str, rules: Rules) -> AgentFactory:
    """The built-in agent of that name, for these rules."""
    name = choose("agent", name, builtin_names(rules))
    if name == "random":
        return AgentFactory(name, RandomAgent)
    if name == "pretrained":
        return learned(name, pretrained_policy(rules), rules)
    if name == "expert" and needs_expert(rules):
        win_solver(rules)
        return AgentFactory(name, ExpertMaker())
    if name in ("optimal", "expert"):
        solver_for(rules)
        return AgentFactory(name, _optimal)
    return AgentFactory(name, load_game(rules).part(Baselines).agents[name])


def available(name: str, rules: Rules) -> AgentFactory | None:
    """That built-in agent, if it can play these rules."""
    with suppress(InputError):
        return builtin(name, rules)
    return None


@cache
def shipped(game: str) -> dict[str, Policy]:
    """A game's policies, by preset."""
    folder = load_game(game).part(Pretrained).folder
    return {path.stem: Policy.load(path) for path in sorted(folder.glob("*.safetensors"))}


def pretrained_policy(rules: Rules) -> Policy:
    """Of the policies that can play these rules, the one whose own rules differ in the fewest options."""
    policies, wanted = shipped(game_id(rules)).values(), rules.model_dump()
    if able := [policy for policy in policies if policy.fits(rules)]:
        # In a tie, the plainer policy wins: it leans on nothing that these rules may lack.
        return min(
            able,
            key=lambda policy: (
                sum(value != wanted[name] for name, value in policy.rules.model_dump().items()),
                len(policy.rules.changed()),
            ),
        )
    raise InputError(
        f"No pretrained agent can play {rules.summary()}, since its observations differ from those of "
        f"{'; '.join(policy.rules.summary() for policy in policies)}. Make one with `ballyhoo train`."
    )


def stored_agent(name: str, stored: Policy | ValueNetworks) -> AgentFactory:
    """A factory for what training made."""
    return AgentFactory(
        name, partial(LearnedAgent, stored) if isinstance(stored, Policy) else ExpertMaker(stored), stored
    )


def load_stored(path: Path) -> Policy | ValueNetworks:
    """The policy or the expert in a file, or in a run folder."""
    return (ValueNetworks if EXPERT_FILE.is_at(path) else Policy).load(path)


def policy_identity(policy: Policy) -> str | None:
    """A digest of what decides its moves. The code of a user's own network is known only by its `identity`."""
    text, weights = policy.activation, [it for layer in policy.layers for it in layer]
    if policy.own:
        text, weights = network_identity(policy.own.network), [it for _, it in sorted(policy.own.state.items())]
    return (
        text and hashlib.sha256(b"".join([text.encode(), *(it.tobytes() for it in weights)])).hexdigest()[:16]
    ) or None


def identity_of(factory: AgentFactory, rules: Rules) -> str | None:
    """Text that is the same only if the agent's play is, or None if that cannot be known."""
    agent = factory.make(rules, 0)
    if stated := getattr(agent, "identity", None):
        return str(stated)
    if type(agent) is LearnedAgent:
        return policy_identity(agent.policy)
    if type(agent) is OptimalAgent:
        return f"solver {getattr(getattr(agent.solver, 'networks', None), 'checksum', 'exact')}"
    # The moves of our own baselines never change, but an instance of one may have been given other settings.
    ours = isinstance(factory.make, type) and factory.make.__module__.startswith("ballyhoo.")
    return type(agent).__name__ if ours else None

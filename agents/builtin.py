"""The agents that come with every game, by name. Each game's folder supplies its own."""

from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from types import ModuleType

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.entrant import Entrant
from ballyhoo.agents.learned import learned
from ballyhoo.agents.pretrained import pretrained_policy
from ballyhoo.agents.random import RandomAgent
from ballyhoo.agents.solver import OptimalAgent, Solver
from ballyhoo.envs.errors import InputError, choose, fold
from ballyhoo.envs.rules import Rules

BASELINES = ("random", "greedy", "cautious", "heuristic")
NAMES = (*BASELINES, "optimal", "pretrained")


def game_module(rules: Rules, name: str) -> ModuleType:
    """One of the modules that every game's folder in agents/ has, such as `scripted`."""
    return import_module(f"ballyhoo.agents.{fold(rules.game)}.{name}")


@lru_cache(maxsize=3)
def solver_for(rules: Rules) -> Solver:
    """The exact solver for these rules, with what it has solved so far, or an `InputError` that says why not."""
    return game_module(rules, "solver").SOLVER(rules)


def _optimal(rules: Rules, seed: int) -> Agent:
    return OptimalAgent(solver_for(rules), rules, seed)


def builtin(name: str, rules: Rules) -> Entrant:
    """The built-in agent of that name, for these rules."""
    name = choose("agent", name, NAMES)
    if name == "random":
        return Entrant(name, RandomAgent)
    if name == "pretrained":
        return learned(name, pretrained_policy(rules), rules)
    if name == "optimal":
        solver_for(rules)
        return Entrant(name, _optimal)
    return Entrant(name, getattr(game_module(rules, "scripted"), name.capitalize()))


def available(name: str, rules: Rules) -> Entrant | None:
    """That built-in agent, if it can play these rules."""
    with suppress(InputError):
        return builtin(name, rules)
    return None

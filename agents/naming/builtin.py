"""The built-in agents: `random`, the game's own baselines, `optimal`, `expert` and `pretrained`."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.baselines.random import RandomAgent
from ballyhoo.agents.learned.policy import Policy
from ballyhoo.agents.learned.stored import stored_agent
from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.agents.optimal import player_of
from ballyhoo.core.errors import InputError, choose
from ballyhoo.envs.catalog import game_id, load_game
from ballyhoo.envs.engine.meter import Help, note_help
from ballyhoo.envs.game import Part
from ballyhoo.envs.rules import Rules
from ballyhoo.solvers.yardsticks import Yardsticks, exact_solver

PRETRAINED = Path(__file__).parents[1] / "pretrained"


@dataclass(frozen=True)
class Baselines(Part):
    """A game's scripted agents. Each must choose from the decision in front of it, and remember nothing.

    Attributes:
        agents: Their classes by name, weakest first. `heuristic`, if there is one, is the usual opponent.
    """

    agents: Mapping[str, Callable[[Any, int], Agent]] = field(default_factory=dict)


@dataclass(frozen=True)
class Pretrained(Part):
    """The folder of a game's shipped policies, each named after its preset."""

    what = "pretrained agent"
    folder: Path


def baseline_classes(game: str | Rules) -> dict[str, Callable[[Any, int], Agent]]:
    """The agents that every result is compared with, by name."""
    return {"random": RandomAgent, **load_game(game).part(Baselines).agents}


def baselines(game: str | Rules) -> list[str]:
    """The names of the game's scripted agents, weakest first."""
    return list(baseline_classes(game))


def usual_opponent(rules: Rules) -> str:
    """`heuristic`, or else the game's last baseline."""
    return "heuristic" if "heuristic" in baselines(rules) else baselines(rules)[-1]


def builtin_names(game: str | Rules) -> list[str]:
    """Every name that `builtin` knows."""
    return [*baselines(game), "optimal", "expert", "pretrained"]


def builtin(name: str, rules: Rules) -> AgentFactory:
    """The built-in agent of that name, or an `InputError` that says why it cannot play these rules."""
    name = choose("agent", name, builtin_names(rules))
    if name == "pretrained":
        note_help(Help.PRETRAINED)
        preset = pretrained_preset(rules)
        policy = shipped(game_id(rules))[preset]
        policy.check_fits(rules, "The policy pretrained")
        # Unlike a file that the user names, it does not bring its own rules.
        return replace(stored_agent(name, policy), stored=None, stands_for=preset)
    if name in ("optimal", "expert"):
        yardsticks = Yardsticks(rules)
        player = player_of(yardsticks, exact_solver(rules) if name == "optimal" else yardsticks.find())
        return player if player.name == name else replace(player, name=name, stands_for=player.name)
    return AgentFactory(name, baseline_classes(rules)[name], memoryless=True)


def available(name: str, rules: Rules) -> AgentFactory | None:
    """The built-in agent of that name, or None if it cannot play these rules."""
    with suppress(InputError):
        return builtin(name, rules)
    return None


def shipped(game: str) -> dict[str, Policy]:
    """A game's policies, by preset."""
    return _policies_in(load_game(game).part(Pretrained).folder)


@cache
def _policies_in(folder: Path) -> dict[str, Policy]:
    return {path.stem: Policy.load(path) for path in sorted(folder.glob("*.safetensors"))}


def pretrained_preset(rules: Rules) -> str:
    """Of the shipped policies that can play these rules, the one whose own rules differ in the fewest options."""
    policies, wanted = shipped(game_id(rules)), rules.model_dump()

    def distance(preset: str) -> tuple[int, int]:
        own = policies[preset].rules
        differences = sum(value != wanted[option] for option, value in own.model_dump().items())
        # In a tie, the plainer policy wins: it leans on nothing that these rules may lack.
        return differences, len(own.changed())

    if able := [preset for preset, policy in policies.items() if policy.fits(rules)]:
        return min(able, key=distance)
    raise InputError(
        f"No pretrained agent can play {rules.summary()}, since its observations differ from those of "
        f"{'; '.join(policy.rules.summary() for policy in policies.values())}. Make one with `ballyhoo train`."
    )

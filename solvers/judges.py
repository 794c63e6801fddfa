"""Which solver judges a game: the exact one, or for wins where there is none, the expert."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ballyhoo.core.errors import InputError, choose
from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.game import Part
from ballyhoo.envs.rules import Rules
from ballyhoo.solvers.expert import Expert, Experts, ValueNetworks, not_fitted
from ballyhoo.solvers.solver import Solver, WinSolver


@dataclass(frozen=True)
class Solvers(Part):
    """How a game builds its exact solver."""

    what = "solver"
    exact: Callable[[Any], Solver]


@lru_cache(maxsize=3)
def solver_for(rules: Rules) -> Solver:
    """The exact solver for these rules, with what it has solved so far, or an `InputError` that says why not."""
    return load_game(rules).part(Solvers).exact(rules)


def win_solver(rules: Rules, judge: ValueNetworks | None = None, fitted: bool = True) -> WinSolver:
    """The solver whose values are shares of the win: exact, or else by the `judge` or a shipped expert.

    Unless it must be `fitted`, it may be an expert with no network, which values only what it can exactly.
    """
    if rules.players == 1:
        raise InputError(f"Solitaire has no win to play for: its objective is {rules.money_name}.")
    if not has_expert(rules) and not judge and isinstance(exact := solver_for(rules), WinSolver):
        return exact
    if judge:
        judge.check_fits(rules)
    if not (expert := _expert(rules, judge)).networks and fitted:
        raise not_fitted(rules)
    return expert


@lru_cache(maxsize=3)
def _expert(rules: Rules, judge: ValueNetworks | None) -> Expert:
    kind = Expert.of(rules)
    shipped = load_game(rules).part(Experts).folder / f"{kind.fitted_name(rules)}.safetensors"
    return kind(rules, judge or (ValueNetworks.load(shipped) if shipped.exists() else None))


def has_expert(rules: Rules) -> bool:
    """Whether the win is judged by an expert's estimate, and not by the exact solver."""
    return load_game(rules).has(Experts) and rules.players > 1


def needs_expert(rules: Rules) -> bool:
    """Whether these rules reward a win that the exact solver does not play for."""
    return has_expert(rules) and not rules.pays_money


def objective_of(rules: Rules, objective: str | None) -> str | None:
    """`win` or `coins`, if these rules have that objective."""
    objective = None if objective is None else choose("objective", objective, ("win", "coins"))
    if objective == "coins" and solver_for(rules).objective != "money":
        raise InputError(f"{rules.title} is solved for the win alone, so the objective cannot be coins.")
    return objective

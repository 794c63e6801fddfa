"""Evaluating and solving by name: what `ballyhoo eval` and `ballyhoo solve` do, for Python."""

from collections.abc import Callable, Sequence
from typing import Any

from ballyhoo.agents.builtin import BASELINES, solver_for
from ballyhoo.agents.solver import Hand, Solver
from ballyhoo.envs.errors import InputError, fold
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation import evaluate as evaluation
from ballyhoo.evaluation.evaluate import DEFAULT_GAMES, Evaluation
from ballyhoo.evaluation.solve import Solved, solved
from ballyhoo.factories import engine_of, rules_of
from ballyhoo.naming import AgentSpec, entrant
from ballyhoo.settings import make_rules, own_rules


def opponents_of(vs: Sequence[AgentSpec] | str | None, regret: bool) -> list[AgentSpec]:
    """Whom `evaluate` plays."""
    given: list[AgentSpec] = [vs] if isinstance(vs, str) else list(vs or ())
    if regret and not any(isinstance(name, str) and fold(name) == "optimal" for name in given):
        given.append("optimal")
    return given or list(BASELINES)


def evaluate(
    game: str | Rules,
    agent: AgentSpec,
    vs: Sequence[AgentSpec] | str | None = None,
    *,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    deals: int | None = None,
    regret: bool = False,
    advance: Callable[[int], object] = lambda games: None,
    **options: Any,
) -> Evaluation:
    """Play `agent` against each of `vs`, with seats rotated. Given a game's name, a stored policy brings its rules.

    `vs` is by default the baselines or, with `regret`, just `optimal`.
    """
    rules = make_rules(own_rules(game, agent), **options)
    opponents = [entrant(opponent, rules) for opponent in opponents_of(vs, regret)]
    return evaluation.evaluate(rules, entrant(agent, rules), opponents, games, seed, deals, regret, advance)


def solve(
    game: str | Rules, *, hand: Hand | None = None, deals: int | None = None, seed: int = 0, **options: Any
) -> Solved:
    """The value of the game under perfect play, and its best openings: for one `hand`, or over sampled `deals`."""
    return solved(make_rules(game, **options), hand, deals, seed)


def solver(env: Any) -> Solver:
    """The exact solver for the rules of an environment, a batch, rules or a game's name."""
    return solver_for(rules_of(env))


def action_values(env: Any) -> dict[str, float]:
    """The exact value of each legal action in a live AEC or Gymnasium environment, for its mover, best first."""
    games = engine_of(env)
    if games.num_games != 1:
        raise InputError("action_values needs an environment of one game. For a batch, use solver(batch).batch_values.")
    return solver(env).action_values({"observation": games.observations[0], "action_mask": games.masks[0]})

"""Evaluating, comparing and solving by name."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from ballyhoo.agents.factory import AgentSpec
from ballyhoo.api.specs import agent_factory, make_rules, own_rules
from ballyhoo.core import progress
from ballyhoo.core.errors import InputError, as_list, whole_number
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation import evaluate as evaluation
from ballyhoo.evaluation import tournament as competing
from ballyhoo.evaluation.balance import study
from ballyhoo.evaluation.balance.results import Balance
from ballyhoo.evaluation.evaluate import DEFAULT_GAMES, Evaluation, opponents_of
from ballyhoo.evaluation.match import MAX_GAMES
from ballyhoo.evaluation.solve import Solved, solved
from ballyhoo.evaluation.tournament import Tournament
from ballyhoo.experiments.execution.workers import Workers
from ballyhoo.factories import engine_of, rules_of
from ballyhoo.solvers.solver import Hand, Solver, solver_for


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
    base, (agent,) = own_rules(game, agent)
    rules = make_rules(base, **options)
    opponents = [agent_factory(opponent, rules) for opponent in opponents_of(rules, vs, regret)]
    with _playing(games, len(opponents) + (rules.players == 1), advance) as hear:
        return evaluation.evaluate(rules, agent_factory(agent, rules), opponents, games, seed, deals, regret, hear)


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


def tournament(
    game: str | Rules,
    agents: Sequence[AgentSpec] | Mapping[str, AgentSpec],
    *,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    deals: int | None = None,
    jobs: int | None = 1,
    scheduler: str | None = None,
    advance: Callable[[int], object] = lambda games: None,
    **options: Any,
) -> Tournament:
    """Play every pairing of `agents`, which a dict can name. Given a game's name, a stored policy brings its rules.

    `jobs` is the number of local processes, or None for one a core; `scheduler` is the address of a Dask cluster.
    """
    base, specs = own_rules(game, *as_list("agents", list(agents.values()) if isinstance(agents, Mapping) else agents))
    rules = make_rules(base, **options)
    matches = competing.pairings(rules, len(specs))
    entrants = [agent_factory(spec, rules) for spec in specs]
    if isinstance(agents, Mapping):
        entrants = [replace(each, name=str(name)) for name, each in zip(agents, entrants, strict=True)]
    with Workers(jobs, scheduler) as workers, _playing(games, len(matches), advance) as hear:
        return competing.tournament(rules, entrants, games, seed, deals, workers.in_order, hear)


def balance(
    game: str | Rules,
    agent: AgentSpec | None = None,
    *,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    deals: int | None = None,
    **options: Any,
) -> Balance:
    """Find whether the game is fair and which choices matter, as `agent` plays it or else the strongest that fits."""
    base, (agent,) = own_rules(game, agent)
    rules = make_rules(base, **options)
    return study.balance(rules, None if agent is None else agent_factory(agent, rules), games, seed, deals)


@contextmanager
def _playing(games: int, matches: int, advance: Callable[[int], object]) -> Iterator[Callable[[int], object]]:
    """Tells both the caller and any progress bar how many more games are done."""
    with progress.task("Playing", whole_number("games", games, 1, MAX_GAMES) * matches) as update:
        yield lambda more: (update(more), advance(more))

"""Evaluating, comparing and solving by name."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ballyhoo.agents.factory import AgentSpec
from ballyhoo.api.specs import JudgeSpec, agent_factory, judge_of, make_rules, own_rules
from ballyhoo.core.errors import InputError, as_list
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation import evaluate as evaluation
from ballyhoo.evaluation import tournament as competing
from ballyhoo.evaluation.balance import study
from ballyhoo.evaluation.balance.results import Balance
from ballyhoo.evaluation.evaluate import DEFAULT_GAMES, UNPRICED, Evaluation, opponents_of
from ballyhoo.evaluation.regret import Pricing
from ballyhoo.evaluation.solve import Solved, solved
from ballyhoo.evaluation.tournament import Tournament
from ballyhoo.experiments.execution.workers import Workers
from ballyhoo.factories import engine_of, rules_of
from ballyhoo.solvers.judges import objective_of, solver_for, win_solver
from ballyhoo.solvers.solver import Hand, Solver


def evaluate(
    game: str | Rules,
    agent: AgentSpec,
    vs: Sequence[AgentSpec] | str | None = None,
    *,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    deals: int | None = None,
    regret: bool = False,
    objective: str | None = None,
    luck_adjusted: bool = False,
    judge: JudgeSpec = None,
    advance: Callable[[int], object] = lambda games: None,
    **options: Any,
) -> Evaluation:
    """Play `agent` against each of `vs`, with seats rotated. Given a game's name, a stored policy brings its rules.

    Args:
        vs: By default the baselines or, with `regret`, just `optimal`; or just the expert if the objective is the win.
        regret: Price every move, in shares of the win and in coins, wherever each has a solver.
        objective: `win` or `coins`, for only that regret.
        luck_adjusted: Also give each score with the dice taken out.
        judge: An expert's run folder, whose values serve for both in place of a shipped expert's.
    """
    if objective is not None and not regret:
        raise InputError("An objective picks a kind of regret, so it needs --regret.")
    base, (agent, judge) = own_rules(game, agent, judge)
    rules = make_rules(base, **options)
    judging = judge_of(judge, rules)
    pricing = Pricing.of(rules, objective, judging) if regret else UNPRICED
    if judge is not None and not (pricing.expert or luck_adjusted):
        raise InputError("A judge gives the chance of winning, so it needs --regret in wins, or --luck-adjusted.")
    opponents = [agent_factory(opponent, rules) for opponent in opponents_of(rules, vs, pricing)]
    subject = agent_factory(agent, rules)
    return evaluation.evaluate(rules, subject, opponents, games, seed, deals, pricing, luck_adjusted, judging, advance)


def solve(
    game: str | Rules, *, hand: Hand | None = None, deals: int | None = None, seed: int = 0, **options: Any
) -> Solved:
    """The value of the game under perfect play, and its best openings: for one `hand`, or over sampled `deals`."""
    return solved(make_rules(game, **options), hand, deals, seed)


def solver(env: Any, objective: str | None = None, judge: JudgeSpec = None) -> Solver:
    """The exact solver for the rules of an environment, a batch, rules or a game's name.

    With the objective `win`, or a `judge`, its values are shares of the win. In Step Right Up they are then an expert's
    estimate until the last turn, as its `is_exact` says.
    """
    rules = rules_of(env)
    objective, judging = objective_of(rules, objective), judge_of(judge, rules)
    if judge is not None and objective == "coins":
        raise InputError("A judge gives the chance of winning, so the objective cannot be coins.")
    if judge is None and objective != "win":
        return solver_for(rules)
    return win_solver(rules, judging.networks if judging else None, fitted=False)


def action_values(env: Any, objective: str | None = None, judge: JudgeSpec = None) -> dict[str, float]:
    """The value of each legal action in a live environment, for its mover, best first. `solver` explains the rest."""
    games = engine_of(env)
    if games.num_games != 1:
        raise InputError("action_values needs an environment of one game. For a batch, use solver(batch).batch_values.")
    decision = {"observation": games.observations[0], "action_mask": games.masks[0]}
    return solver(env, objective, judge).action_values(decision)


def tournament(
    game: str | Rules,
    agents: Sequence[AgentSpec] | Mapping[str, AgentSpec],
    *,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    deals: int | None = None,
    jobs: int | None = 1,
    scheduler: str | None = None,
    luck_adjusted: bool = False,
    judge: JudgeSpec = None,
    advance: Callable[[int], object] = lambda games: None,
    **options: Any,
) -> Tournament:
    """Play every pairing of `agents`, which a dict can name. Given a game's name, a stored policy brings its rules.

    `jobs` is the number of local processes, or None for one a core; `scheduler` is the address of a Dask cluster.
    With `luck_adjusted` the ratings go by scores with the dice taken out, as in `evaluate`.
    """
    given = as_list("agents", list(agents.values()) if isinstance(agents, Mapping) else agents)
    base, (*specs, judge) = own_rules(game, *given, judge)
    rules = make_rules(base, **options)
    competing.pairings(rules, len(specs))
    if judge is not None and not luck_adjusted:
        raise InputError("A tournament's judge takes the luck out, so it needs --luck-adjusted.")
    entrants = [agent_factory(spec, rules) for spec in specs]
    if isinstance(agents, Mapping):
        entrants = [replace(each, name=str(name)) for name, each in zip(agents, entrants, strict=True)]
    with Workers(jobs, scheduler) as workers:
        return competing.tournament(
            rules, entrants, games, seed, deals, workers.in_order, advance, luck_adjusted, judge_of(judge, rules)
        )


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

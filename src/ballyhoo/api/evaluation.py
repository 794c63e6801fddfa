"""Evaluating, comparing and solving by name."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ballyhoo.agents.naming.factory import AgentFactory, AgentSpec
from ballyhoo.agents.naming.names import JudgeSpec, agent_factory, judged_by
from ballyhoo.api.specs import make_rules, own_rules
from ballyhoo.core.errors import InputError, as_list
from ballyhoo.core.files import File
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.balance import study
from ballyhoo.evaluation.balance.results import Balance
from ballyhoo.evaluation.evaluate import evaluate as play_evaluation
from ballyhoo.evaluation.evaluate import opponents_of
from ballyhoo.evaluation.match import DEFAULT_GAMES
from ballyhoo.evaluation.regret import regret_yardsticks
from ballyhoo.evaluation.results import Evaluation
from ballyhoo.evaluation.solve import Solved, solved
from ballyhoo.evaluation.standings import Tournament
from ballyhoo.evaluation.tournament import pairings
from ballyhoo.evaluation.tournament import tournament as play_tournament
from ballyhoo.experiments.execution.workers import Workers
from ballyhoo.factories import engine_of, rules_of
from ballyhoo.solvers.yardstick import Hand, Yardstick
from ballyhoo.solvers.yardsticks import solved_objective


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
    replies: File | None = None,
    jobs: int | None = 1,
    advance: Callable[[int], object] = lambda games: None,
    **options: Any,
) -> Evaluation:
    """Play an agent against each of several opponents, with seats rotated.

    Args:
        game: A game's name, or its rules. Given a name, a stored policy brings its own rules.
        agent: A built-in name, a run folder, a file, `module:Class`, or an agent, its class or a policy.
        vs: Opponents, each of whom takes all the other seats of one match. By default they are the baselines or, with
            `regret`, just `optimal`; or just the expert if the objective is the win. A `TextAgent` plays just one.
        games: Games in each match. With a `TextAgent`, the default is 100.
        seed: Fixes the deals, the dice and the agents' own choices.
        deals: Deal from a fixed set of this many. By default it is 300 if a solver must solve each hand.
        regret: Value every move, in shares of the win and in coins, wherever each has a yardstick.
        objective: `win` or `coins`, for only that regret.
        luck_adjusted: Also give each score with the dice taken out.
        judge: An expert's run folder, whose values of the win serve for both regret and luck.
        replies: Keep each `TextAgent`'s replies in this file, and use any that it holds in place of asking again.
        jobs: The number of local processes, or None for one a core. The results are the same for any.
        advance: Called with the number of games just finished, as the matches go on.
        **options: The game's options, and `preset` or `config`.

    Returns:
        A result against each opponent, with 95% intervals, and any regret.

    Raises:
        InputError: If an agent cannot play these rules or makes an illegal move, or there is no yardstick for what
            was asked.
    """
    if objective is not None and not regret:
        raise InputError("An objective picks a kind of regret, so it needs --regret.")
    base, (opened, judge) = own_rules(game, agent, judge)
    # An object stays itself, so that it is known again among the opponents.
    agent = opened if isinstance(agent, str | os.PathLike) else agent
    rules = make_rules(base, **options)
    yardsticks = judged_by(judge, rules)
    regret_by, notes = regret_yardsticks(yardsticks, objective) if regret else ([], [])
    if judge is not None and not (luck_adjusted or any(it.objective == "win" for it in regret_by)):
        raise InputError("A judge gives the chance of winning, so it needs --regret in wins, or --luck-adjusted.")
    specs = [] if regret and not vs else opponents_of(rules, vs)
    subject, *opponents = _named_apart([agent, *specs], rules)
    with Workers(jobs) as workers:
        found = play_evaluation(
            rules,
            subject,
            opponents,
            games,
            seed,
            deals,
            were_named=bool(vs),
            yardsticks=yardsticks,
            regret_by=regret_by,
            luck_adjusted=luck_adjusted,
            replies=replies,
            in_order=workers.in_order,
            advance=advance,
        )
    return replace(found, notes=[*found.notes, *notes])


def _named_apart(specs: Sequence[AgentSpec], rules: Rules) -> list[AgentFactory]:
    """Different objects of one name, such as two policies in memory, are numbered, so no figure is the other's."""
    entrants: list[AgentFactory] = []
    namesakes: dict[str, list[object]] = {}
    for spec in specs:
        entrant = agent_factory(spec, rules)
        if not isinstance(spec, str | os.PathLike | AgentFactory):
            others = namesakes.setdefault(entrant.name, [])
            if not any(other is spec for other in others):
                others.append(spec)
            if number := next(place for place, other in enumerate(others) if other is spec):
                entrant = replace(entrant, name=f"{entrant.name} {number + 1}")
        entrants.append(entrant)
    return entrants


def solve(
    game: str | Rules, *, hand: Hand | None = None, deals: int | None = None, seed: int = 0, **options: Any
) -> Solved:
    """The value of the game under perfect play, and its best openings.

    Args:
        game: A game's name, or its rules.
        hand: In a game with cards, solve just this hand: `{"nouns": [[1, 2], [3], ...], "descriptors": [...]}`.
        deals: In a game with cards, the number of deals to sample. By default it is 300.
        seed: Fixes those deals.
        **options: The game's options, and `preset` or `config`.

    Returns:
        The exact value, or for sampled deals a mean with its interval.

    Raises:
        InputError: If the rules are beyond the solver's limits.
    """
    return solved(make_rules(game, **options), hand, deals, seed)


def solver(env: Any, objective: str | None = None, judge: JudgeSpec = None) -> Yardstick:
    """A yardstick, which gives the values of moves for batches of observations.

    Args:
        env: Any of our environments, a batch, rules or a game's name.
        objective: `win` for shares of the win, or `coins`. By default it is that of the game's exact solver.
        judge: An expert's run folder, to value the win.

    Returns:
        The exact solver or, for a win that it cannot value, an expert, whose `is_exact` marks its exact values.

    Raises:
        InputError: If these rules have no yardstick for that objective.
    """
    yardsticks = judged_by(judge, rules_of(env))
    if objective is None:
        objective = "win" if judge is not None else solved_objective(yardsticks.rules) or "win"
    yardstick = yardsticks.find(objective, allow_partial=True)
    if judge is not None and yardstick.objective != "win":
        raise InputError("A judge gives the chance of winning, so the objective cannot be coins.")
    return yardstick


def action_values(env: Any, objective: str | None = None, judge: JudgeSpec = None) -> dict[str, float]:
    """The value of each legal action in a live environment, for its mover.

    Args:
        env: An environment of one game.
        objective: `win` for shares of the win, or `coins`. By default it is that of the game's exact solver.
        judge: An expert's run folder, to value the win.

    Returns:
        The values by action name, best first.

    Raises:
        InputError: If the game is over, or these rules have no yardstick for that objective.
    """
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
    replies: File | None = None,
    advance: Callable[[int], object] = lambda games: None,
    **options: Any,
) -> Tournament:
    """Play every pairing of some agents on the same deals and dice, and rate them.

    Args:
        game: A game's name, or its rules. Given a name, the first stored policy brings its own rules.
        agents: 2 to 32 agents, as `evaluate` takes them; or a dict that names them.
        games: Games in each pairing. With a `TextAgent`, the default is 100.
        seed: Fixes the deals, the dice and the agents' own choices.
        deals: Deal from a fixed set of this many. By default it is 300 if a solver must solve each hand.
        jobs: The number of local processes, or None for one a core. The result is the same for any. A pairing with
            a `TextAgent` is played in this process.
        scheduler: The address of a Dask cluster to play on.
        luck_adjusted: Rate by scores with the dice taken out.
        judge: An expert's run folder, whose values of the win measure the luck.
        replies: Keep each `TextAgent`'s replies in this file, and use any that it holds in place of asking again.
        advance: Called with the number of games just finished, as the matches go on.
        **options: The game's options, and `preset` or `config`.

    Returns:
        The standings and the cross table, with 95% intervals.

    Raises:
        InputError: If an agent cannot play these rules or makes an illegal move, or two share a name.
    """
    given = as_list("agents", list(agents.values()) if isinstance(agents, Mapping) else agents)
    base, (*specs, judge) = own_rules(game, *given, judge)
    rules = make_rules(base, **options)
    pairings(rules, len(specs))  # refuses too many agents before any is loaded
    if judge is not None and not luck_adjusted:
        raise InputError("A tournament's judge takes the luck out, so it needs --luck-adjusted.")
    entrants = [agent_factory(spec, rules) for spec in specs]
    if isinstance(agents, Mapping):
        entrants = [replace(each, name=str(name)) for name, each in zip(agents, entrants, strict=True)]
    yardsticks = judged_by(judge, rules)
    with Workers(jobs, scheduler) as workers:
        return play_tournament(
            rules,
            entrants,
            games,
            seed,
            deals,
            yardsticks=yardsticks,
            luck_adjusted=luck_adjusted,
            replies=replies,
            in_order=workers.in_order,
            advance=advance,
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
    """Find whether a game is fair, and which of its choices matter.

    Args:
        game: A game's name, or its rules. Given a name, a stored policy brings its own rules.
        agent: Who plays every seat. By default it is the strongest built-in agent that suits the rules.
        games: Games of self-play, of which the other studies play fixed multiples.
        seed: Fixes the deals, the dice and the agents' own choices.
        deals: The size of the fixed set of deals, wherever a solver must solve each hand.
        **options: The game's options, and `preset` or `config`.

    Returns:
        Each seat's score, the shape of a game, and what each choice and card is worth.

    Raises:
        InputError: If the agent cannot play these rules, or a number is out of range.
    """
    base, (agent,) = own_rules(game, agent)
    rules = make_rules(base, **options)
    return study.balance(rules, None if agent is None else agent_factory(agent, rules), games, seed, deals)

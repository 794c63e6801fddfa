"""One agent against each of several opponents: the work of `ballyhoo eval`."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count

from ballyhoo.agents.naming.builtin import baselines, usual_opponent
from ballyhoo.agents.naming.factory import AgentFactory, AgentSpec
from ballyhoo.agents.optimal import PlaysBy, player_of, plays_by
from ballyhoo.core import progress
from ballyhoo.core.errors import whole_number
from ballyhoo.core.files import File
from ballyhoo.envs.rules import Rules
from ballyhoo.envs.text.questions import speaks
from ballyhoo.evaluation.conditions import survey
from ballyhoo.evaluation.luck import LUCK_NOTE, luck_watcher, luck_yardstick
from ballyhoo.evaluation.match import DEFAULT_GAMES, MAX_GAMES, InOrder, Match, Outcome, WatcherMaker, here, versus
from ballyhoo.evaluation.regret import Regret, RegretWatcher
from ballyhoo.evaluation.results import Evaluation, Result
from ballyhoo.evaluation.text_costs import TEXT_GAMES
from ballyhoo.evaluation.text_matches import TextMatches, text_seats
from ballyhoo.solvers.yardstick import Objective, Yardstick
from ballyhoo.solvers.yardsticks import Yardsticks


def opponents_of(rules: Rules, vs: Sequence[AgentSpec] | AgentSpec | None, for_text: bool = False) -> list[AgentSpec]:
    """The opponents of an evaluation: the ones given, or else the baselines, of which a text agent plays only one."""
    given = [] if vs is None else list(vs) if isinstance(vs, list | tuple) else [vs]
    return given or ([usual_opponent(rules)] if for_text else list(baselines(rules)))  # type: ignore[return-value]


def evaluate(
    rules: Rules,
    agent: AgentFactory,
    opponents: Sequence[AgentFactory],
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    deals: int | None = None,
    *,
    were_named: bool = True,
    yardsticks: Yardsticks | None = None,
    regret_by: Sequence[Yardstick] = (),
    luck_adjusted: bool = False,
    replies: File | None = None,
    in_order: InOrder = here,
    advance: Callable[[int], object] = lambda games: None,
) -> Evaluation:
    """Play a match against each opponent, who takes all the other seats.

    Args:
        rules: The rules of every match.
        agent: The agent to evaluate.
        opponents: Whom it plays. The agent of an exact yardstick in `regret_by` joins them, and so does that of an
            expert if there is nobody else.
        games: Games in each match. The default is smaller if a text agent plays.
        seed: Fixes the deals, the dice and the agents' own choices.
        deals: The size of a fixed set of deals, if the caller wants one.
        were_named: Whether the user chose the opponents. If not, a text agent plays only the usual one.
        yardsticks: The rules' yardsticks, if the user named a judge.
        regret_by: Yardsticks by which to value its moves, each in a match against that yardstick's agent.
        luck_adjusted: Also measure the luck of each match.
        replies: A file in which to keep the replies of text agents.
        in_order: Runs the matches that have no text agent, and solve no hands.
        advance: Hears how many more games are done.
    """
    whole_number("games", games, 1, MAX_GAMES)
    yardsticks = yardsticks or Yardsticks(rules)
    opponents, built, left_out = list(opponents), agent.make(rules, 0), []
    # A text agent's replies cost money, so by default it plays one match.
    if speaks(built) and not were_named:
        opponents = [opponent for opponent in opponents if opponent.name == usual_opponent(rules)]
    if speaks(built) and games is DEFAULT_GAMES and len(regret_by) > 1:
        regret_by, left_out = regret_by[:1], ["The regret in coins needs another match: add --objective coins."]
    for yardstick in sorted(regret_by, key=lambda yardstick: not yardstick.exact):
        is_missing = not any(plays_by(opponent, yardstick) for opponent in opponents)
        if is_missing and (yardstick.exact or not opponents):
            opponents.append(player_of(yardsticks, yardstick))
    luck_by = luck_yardstick(yardsticks) if luck_adjusted else None
    fixed_deals, notes, (agent, *opponents) = survey(rules, [agent, *opponents], deals, luck_by, [built])
    if games is DEFAULT_GAMES:
        games = TEXT_GAMES if text_seats([agent, *opponents]) else int(games)
    luck = [luck_watcher(luck_by)] if luck_by else []
    solitaire = rules.players == 1

    # A regret is measured in the match against its yardstick's agent. But an expert's match is played apart if the
    # others' deals were fixed for a solver's sake, since fresh deals give it a narrower interval.
    watching: dict[int, Yardstick] = {}
    apart: list[Yardstick] = []
    for yardstick in regret_by:
        places = [place for place, opponent in enumerate(opponents) if plays_by(opponent, yardstick)]
        if places and (yardstick.exact or fixed_deals == deals):
            watching[places[0]] = yardstick
        else:
            apart.append(yardstick)

    regrets: dict[Objective, Regret] = {}
    matches = len(opponents) + len(apart) + (1 if solitaire else 0)
    match_numbers = count()
    spoken = TextMatches(rules, [agent, *opponents], seed, replies)
    with spoken, progress.bar("Playing", games * matches) as update:
        lineups = [[agent, *opponents]] if solitaire else [versus(rules, agent, it) for it in opponents]
        spoken.announce(games * sum(map(text_seats, [*lineups, [agent] * len(apart)])))

        def report(more_games: int) -> None:
            update(more_games)
            advance(more_games)

        def play(
            lineup: Sequence[AgentFactory], deals: int | None, watchers: list[WatcherMaker], valued_by: Yardstick | None
        ) -> Outcome:
            if valued_by and not valued_by.exact:
                # An expert's regret needs the luck anyway.
                watchers = [partial(RegretWatcher, valued_by, shows_luck=luck_adjusted)]
            elif valued_by:
                watchers = [*watchers, partial(RegretWatcher, valued_by)]
            match = Match(rules, lineup, games, seed, deals, watchers, occasion=str(next(match_numbers)))
            # Each process would solve every hand again, where this one solves each once, on all its cores.
            solvers = [valued_by, luck_by, *(it.make.kind for it in lineup if isinstance(it.make, PlaysBy))]
            runner = here if any(it and it.solves_deals for it in solvers) else in_order
            outcome = spoken.play(match, report) if spoken.takes(match) else match.play(report, runner)
            if valued_by:
                regrets[valued_by.objective] = Regret.of(valued_by, outcome)
            return outcome

        if solitaire:
            alone = play([agent], fixed_deals, luck, regret_by[0] if regret_by else None)
            results = [Result(rules, it.name, alone, play([it], fixed_deals, luck, None)) for it in opponents]
        else:
            results = [
                Result(rules, it.name, play(versus(rules, agent, it), fixed_deals, luck, watching.get(place)))
                for place, it in enumerate(opponents)
            ]
        for yardstick in apart:
            play(versus(rules, agent, player_of(yardsticks, yardstick)), deals, [], yardstick)
    if luck_adjusted:
        notes.append(LUCK_NOTE)
    entrants, notes = [agent, *opponents], notes + left_out + spoken.notes
    return Evaluation(yardsticks, entrants, games, seed, deals, fixed_deals, results, notes, regrets, spoken.counts)

"""One agent against each of several opponents: the figures of `ballyhoo eval`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ballyhoo.agents.builtin import baselines, builtin
from ballyhoo.agents.factory import AgentFactory, AgentSpec
from ballyhoo.core import progress
from ballyhoo.core.errors import InputError, fold, whole_number
from ballyhoo.envs.adapters.actors import default_deals
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.luck import LUCK_NOTE, adjusted, adjusted_json, luck_watcher, pool_for_luck
from ballyhoo.evaluation.match import MAX_GAMES, Match, Outcome, versus
from ballyhoo.evaluation.regret import Pricing, Regret, RegretWatcher
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.tables import Cell, Table, Worded
from ballyhoo.evaluation.stats.tally import Estimate
from ballyhoo.solvers.expert import Expert
from ballyhoo.solvers.judges import solver_for, win_solver
from ballyhoo.solvers.solver import Solver

DEFAULT_GAMES = 20_000
UNPRICED = Pricing()
_VERDICTS = {"stronger": "stronger than", "within noise": "within noise of", "weaker": "weaker than"}
_ENDINGS = {"wins": "win", "draws": "draw", "losses": "loss", "truncations": "truncation"}


@dataclass(frozen=True, repr=False)
class Result(Shown):
    """The agent's outcome against one opponent. In solitaire each plays the same deals and dice alone."""

    rules: Rules
    opponent: str
    outcome: Outcome
    opponent_alone: Outcome | None = None

    @property
    def score(self) -> Estimate | None:
        """The mean share of the win, with a truncated game shared. None in solitaire."""
        return None if self.opponent_alone else self.outcome["score"].share()

    @property
    def money(self) -> Estimate:
        """The agent's mean final dollars or coins."""
        return self.outcome["money"].estimate()

    @property
    def opponent_money(self) -> Estimate:
        return (self.opponent_alone["money"] if self.opponent_alone else self.outcome["rival_money"]).estimate()

    @property
    def margin(self) -> Estimate:
        """How much more money the agent ends with than the opponent."""
        theirs = self.opponent_alone["money"] if self.opponent_alone else self.outcome["rival_money"]
        return self.outcome["money"].minus(theirs).estimate()

    @property
    def adjusted(self) -> Estimate | None:
        """If it was asked for: the score, or in solitaire the margin, with the dice taken out."""
        if tally := self.outcome.tallies.get("adjusted"):
            return adjusted(tally.minus(self.opponent_alone["adjusted"]) if self.opponent_alone else tally)
        return None

    @property
    def verdict(self) -> str:
        """`stronger`, `weaker` or `within noise`."""
        side = (self.adjusted or self.score or self.margin).side_of(1 / self.rules.players if self.score else 0)
        return ("weaker", "within noise", "stronger")[side + 1]

    def table(self) -> Table:
        """Its row of the evaluation's table."""
        return _table([self], by_seat=False)

    def _gist(self) -> str:
        return f"{(self.score or self.margin).text()}. {self._sentence()}"

    def _sentence(self) -> str:
        if self.verdict != "within noise":
            return f"It is {self.verdict} than {self.opponent}."
        level = f"an equal share, {1 / self.rules.players:.3g}" if self.score else "no difference"
        return f"The difference from {self.opponent} is within noise: the interval includes {level}."

    def _rows(self, by_seat: bool) -> Iterator[list[Cell]]:
        seats = {f"  seat {seat + 1}": f"seat{seat}." for seat in range(self.rules.players * by_seat)}
        for label, prefix in {self.opponent: "", **seats}.items():
            if (score := self.outcome[f"{prefix}score"]).count:
                endings = [round(self.outcome[prefix + ending].total) for ending in _ENDINGS.values()]
                luck = [None if prefix else self.adjusted] * bool(self.adjusted)
                yield [label, score.share(), *endings, Worded.of(self.outcome[f"{prefix}money"].mean, ".2f"), *luck]

    def to_json(self) -> dict[str, Any]:
        seats = range(self.rules.players)
        return {
            "opponent": self.opponent,
            **self._figures(""),
            "money_ci95": self.money.ci95,
            "opponent_mean_money": self.opponent_money.mean,
            "money_margin": self.margin.mean,
            "money_margin_ci95": self.margin.ci95,
            "verdict": self.verdict,
            **adjusted_json(self.adjusted, "score" if self.score else "money_margin"),
            "by_seat": [
                {"seat": seat + 1, **self._figures(f"seat{seat}.")}
                for seat in seats
                if self.outcome[f"seat{seat}.score"].count
            ],
        }

    def _figures(self, prefix: str) -> dict[str, Any]:
        score = self.outcome[f"{prefix}score"].share() if self.score else None
        endings = {key: round(self.outcome[prefix + name].total) if score else None for key, name in _ENDINGS.items()}
        return {
            "games": self.outcome[f"{prefix}score"].count,
            "score": score.mean if score else None,
            "ci95": score.ci95 if score else None,
            **endings,
            "mean_money": self.outcome[f"{prefix}money"].mean,
        }


@dataclass(frozen=True, repr=False)
class Evaluation(Shown):
    """An agent's results, with all that is needed to repeat them."""

    rules: Rules
    agent: str
    games: int
    seed: int
    deals: int | None
    results: list[Result]
    notes: list[str]
    regret: Regret | None = None
    #: The agent and then its opponents, so that a report can watch them play.
    entrants: Sequence[AgentFactory] = ()
    #: The regret in shares of the win. `regret` is the exact solver's, which in Step Right Up is in coins.
    win_regret: Regret | None = None
    #: The expert that the user named to judge it.
    judge: AgentFactory | None = None

    @property
    def finding(self) -> str:
        """The verdicts in a sentence."""
        parts = [
            f"{words} {', '.join(opponents)}"
            for verdict, words in _VERDICTS.items()
            if (opponents := [result.opponent for result in self.results if result.verdict == verdict])
        ]
        return f"{self.agent} is {'; and '.join(parts)}."

    def table(self, by_seat: bool = False) -> Table:
        """A row for each opponent, and if asked for each seat against it."""
        return _table(self.results, by_seat)

    def blocks(self, by_seat: bool = True) -> list[str | Table]:
        """All of it for a reader, as paragraphs and tables."""
        head = f"{self.agent} in {self.rules.summary()}: {self.games:,} games a match, seed {self.seed}."
        blocks: list[str | Table] = [head, self.table(by_seat), "\n".join(it._sentence() for it in self.results)]
        for regret in self.win_regret, None if self.regret is self.win_regret else self.regret:
            blocks += regret.blocks() if regret else []
        return [*blocks, *(f"Note: {note}" for note in self.notes)]

    def to_json(self) -> dict[str, Any]:
        return {
            **self.rules.to_dict(changed_only=True),
            "agent": self.agent,
            "seed": self.seed,
            "deals": self.deals,
            "notes": self.notes,
            "matches": [result.to_json() for result in self.results],
            **({"win_regret": self.win_regret.to_json()} if self.win_regret else {}),
            **({"regret": self.regret.to_json()} if self.regret else {}),
        }


def _table(results: Sequence[Result], by_seat: bool) -> Table:
    money, luck = results[0].rules.money_name, ["luck-adjusted"] * bool(results[0].adjusted)
    if results[0].opponent_alone:
        rows: list[list[Cell]] = [
            [it.opponent, it.money, it.opponent_money, it.margin, *filter(None, [it.adjusted])] for it in results
        ]
        return Table(["against", f"agent's {money}", "theirs", "difference", *luck], rows)
    headings = ["against", "score [95%]", "wins", "draws", "losses", "trunc.", money, *luck]
    return Table(headings, [row for result in results for row in result._rows(by_seat)])


def opponents_of(rules: Rules, vs: Sequence[AgentSpec] | str | None, pricing: Pricing | None = None) -> list[AgentSpec]:
    """Whom an evaluation plays: those given and whoever prices its moves, or else the baselines."""
    given: list[AgentSpec] = [vs] if isinstance(vs, str) else list(vs or ())
    if pricing and pricing.exact and not any(isinstance(name, str) and fold(name) == "optimal" for name in given):
        given.append("optimal")
    return given or ([pricing.expert] if pricing and pricing.expert else list(baselines(rules)))


def conditions(rules: Rules, entrants: Sequence[AgentFactory], deals: int | None) -> tuple[int | None, list[str]]:
    """The pool of deals for matches among these entrants, and what a reader should know about them.

    It builds each agent once, so one that cannot play these rules is refused before any game.
    """
    if deals is not None and not rules.has_deal:
        raise InputError(f"{rules.title} has no deal, so a pool of deals does not apply.")
    agents = {entrant.name: entrant.make(rules, 0) for entrant in entrants}
    deals = default_deals(*agents.values()) if deals is None else deals
    notes = [f"{name} {agent.note}." for name, agent in agents.items() if getattr(agent, "note", "")]
    if deals is not None:
        notes.append(f"Hands come from a seeded pool of {deals:,} deals, and intervals are by deal.")
    return deals, notes


def evaluate(
    rules: Rules,
    agent: AgentFactory,
    opponents: Sequence[AgentFactory],
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    deals: int | None = None,
    pricing: Pricing = UNPRICED,
    luck_adjusted: bool = False,
    judge: AgentFactory | None = None,
    advance: Callable[[int], object] = lambda games: None,
) -> Evaluation:
    """Play a match against each opponent, who takes all the other seats. `advance` hears how many more games are done.

    If the exact solver prices the agent's moves, `optimal` must be among the opponents. The expert need not be.
    """
    luck = [luck_watcher(rules, judge)] if luck_adjusted else []
    pool, notes = conditions(rules, [agent, *opponents], deals)
    pool = pool_for_luck(rules, pool) if luck else pool
    whole_number("games", games, 1, MAX_GAMES)
    # Each solver that prices moves, and the match in which it does. The expert needs no pool of deals.
    priced: dict[tuple[Any, int | None], Solver] = {}
    if pricing.exact:
        priced[builtin("optimal", rules).make if rules.players > 1 else None, pool] = solver_for(rules)
    if pricing.expert:
        priced[pricing.expert.make, deals] = win_solver(rules, pricing.expert.networks)
    extra = (
        pricing.expert
        if pricing.expert and (pool != deals or pricing.expert.make not in [it.make for it in opponents])
        else None
    )
    regrets: dict[bool, Regret] = {}
    with progress.task("Playing", games * (len(opponents) + (rules.players == 1) + bool(extra))) as update:

        def play(subject: AgentFactory, rival: AgentFactory | None, deals: int | None, watchers: Any) -> Outcome:
            solver = next((it for key, it in priced.items() if key == (rival and rival.make, deals)), None)
            watchers = [*watchers, *([partial(RegretWatcher, solver)] if solver and subject is agent else ())]
            match = Match(rules, versus(rules, subject, rival or subject), games, seed, deals, watchers)
            outcome = match.play(lambda more: (update(more), advance(more)))
            if solver and subject is agent:
                regrets[not isinstance(solver, Expert)] = Regret.of(solver, outcome)
            return outcome

        if rules.players == 1:
            alone = play(agent, None, pool, luck)
            results = [Result(rules, opponent.name, alone, play(opponent, None, pool, luck)) for opponent in opponents]
        else:
            results = [Result(rules, opponent.name, play(agent, opponent, pool, luck)) for opponent in opponents]
        if extra:
            play(agent, extra, deals, ())
    notes += [*pricing.notes, *[LUCK_NOTE] * luck_adjusted]
    exact = regrets.get(True)
    wins = regrets.get(False) or (exact if exact and exact.score else None)
    return Evaluation(rules, agent.name, games, seed, pool, results, notes, exact, [agent, *opponents], wins, judge)

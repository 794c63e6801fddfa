"""What an evaluation found: a result against each opponent, and the agent's regret."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.conditions import fixed_set
from ballyhoo.evaluation.luck import adjusted_json, adjusted_money, adjusted_score
from ballyhoo.evaluation.match import Outcome, ReplyCounts, added_counts, replies_json
from ballyhoo.evaluation.regret import Regret
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.tables import Cell, Table, Worded
from ballyhoo.evaluation.stats.tally import Estimate, Tally
from ballyhoo.solvers.yardstick import OBJECTIVES, Objective
from ballyhoo.solvers.yardsticks import Yardsticks

_VERDICTS = {"stronger": "stronger than", "weaker": "weaker than", "within noise": "within noise of"}
# By the JSON's key, the tally that counts each way in which a game can end.
_ENDINGS = {"wins": "win", "draws": "draw", "losses": "loss", "truncations": "truncation"}


@dataclass(frozen=True, repr=False)
class Result(Shown):
    """The agent's outcome against one opponent. In solitaire each plays the same deals and dice alone.

    Attributes:
        rules: The rules of the match.
        opponent: The opponent's name.
        outcome: The agent's tallies.
        opponent_alone: In solitaire, the opponent's tallies.
    """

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
        """The opponent's mean final dollars or coins."""
        return self._opponent_money.estimate()

    @property
    def margin(self) -> Estimate:
        """How much more money the agent ends with than the opponent."""
        return self.outcome["money"].minus(self._opponent_money).estimate()

    @property
    def adjusted(self) -> Estimate | None:
        """If it was asked for: the score, or in solitaire the margin, with the dice taken out."""
        if "luck" not in self.outcome.tallies:
            return None
        if self.opponent_alone is None:
            return adjusted_score(self.outcome["score"], self.outcome["luck"])
        margin = self.outcome["money"].minus(self._opponent_money)
        return adjusted_money(margin, self.outcome["luck"].minus(self.opponent_alone["luck"]))

    @property
    def replies(self) -> dict[str, ReplyCounts]:
        """For each text agent in this match, by name: its moves, retries and forfeits."""
        return added_counts(outcome.replies for outcome in (self.outcome, self.opponent_alone) if outcome)

    @property
    def headline(self) -> Estimate:
        """The figure that the verdict goes by: the score, or in solitaire the margin; adjusted, if that was asked."""
        return self.adjusted or self.score or self.margin

    @property
    def verdict(self) -> str:
        """`stronger`, `weaker` or `within noise`."""
        side = self.headline.side_of(1 / self.rules.players if self.score else 0)
        return {1: "stronger", 0: "within noise", -1: "weaker"}[side]

    @property
    def sentence(self) -> str:
        """The verdict in words."""
        if self.verdict != "within noise":
            return f"It is {self.verdict} than {self.opponent}."
        level = f"an equal share, {1 / self.rules.players:.3g}" if self.score else "no difference"
        return f"The difference from {self.opponent} is within noise: the interval includes {level}."

    def table(self) -> Table:
        """The figures.

        Returns:
            Its row of the evaluation's table.
        """
        return _table([self], by_seat=False)

    def to_json(self) -> dict[str, Any]:
        """One of the `matches` of `eval --json`."""
        return {
            "opponent": self.opponent,
            **self._figures(""),
            "money_ci95": self.money.ci95,
            "opponent_mean_money": self.opponent_money.mean,
            "money_margin": self.margin.mean,
            "money_margin_ci95": self.margin.ci95,
            "verdict": self.verdict,
            **adjusted_json(self.adjusted, "score" if self.score else "money_margin"),
            **replies_json(self.replies),
            "by_seat": [{"seat": seat, **self._figures(prefix)} for seat, prefix in _seats(self.outcome, self.rules)],
        }

    @property
    def _opponent_money(self) -> Tally:
        return self.opponent_alone["money"] if self.opponent_alone else self.outcome["rival_money"]

    def _gist(self) -> str:
        return f"{self.headline.text()}. {self.sentence}"

    def _figures(self, prefix: str) -> dict[str, Any]:
        """The figures of all games, or of the games whose tallies have a seat's prefix."""
        tally = self.outcome[f"{prefix}score"]
        figures: dict[str, Any] = dict.fromkeys(["score", "ci95", *_ENDINGS])
        if self.score:
            figures = {"score": tally.share().mean, "ci95": tally.share().ci95}
            figures |= {key: round(self.outcome[prefix + ending].total) for key, ending in _ENDINGS.items()}
        return {"games": tally.count, **figures, "mean_money": self.outcome[f"{prefix}money"].mean}


@dataclass(frozen=True, repr=False)
class Evaluation(Shown):
    """An agent's results, with all that is needed to repeat them.

    Attributes:
        yardsticks: The rules, and any judge that the user named.
        entrants: The agent and then its opponents, so that a report can watch them play.
        games: Games in each match.
        seed: The seed of the deals, the dice and the agents' own choices.
        asked_deals: The `deals` that the caller gave.
        deals: The size of the fixed set of deals, or None if each game had a fresh one.
        results: One for each opponent.
        notes: What a reader of these figures should know.
        regrets: The agent's regret by objective, `win` or `coins`, if it was measured.
        replies: For each text agent, by name: its moves, retries and forfeits in all the matches.
    """

    yardsticks: Yardsticks
    entrants: Sequence[AgentFactory]
    games: int
    seed: int
    asked_deals: int | None
    deals: int | None
    results: list[Result]
    notes: list[str]
    regrets: Mapping[Objective, Regret] = field(default_factory=dict)
    replies: Mapping[str, ReplyCounts] = field(default_factory=dict)

    @property
    def rules(self) -> Rules:
        """The rules of every match."""
        return self.yardsticks.rules

    @property
    def agent(self) -> str:
        """The agent's name."""
        return self.entrants[0].name

    @property
    def win_regret(self) -> Regret | None:
        """The regret in shares of the win."""
        return self.regrets.get("win")

    @property
    def regret(self) -> Regret | None:
        """The regret by the exact solver, which in Step Right Up is in coins."""
        return next((regret for regret in self.regrets.values() if regret.exact), None)

    @property
    def finding(self) -> str:
        """The verdicts in a sentence."""
        parts = []
        for verdict, words in _VERDICTS.items():
            if opponents := [result.opponent for result in self.results if result.verdict == verdict]:
                parts.append(f"{words} {', '.join(opponents)}")
        return f"{self.agent} is {'; and '.join(parts)}."

    def with_regret(self, regret: Regret | None) -> "Evaluation":
        """A copy of the evaluation, with a regret that was measured apart.

        Args:
            regret: The same agent's regret, or None to add nothing.
        """
        if regret is None:
            return self
        notes = list(self.notes)
        if deals := regret.outcome.deals:
            notes.append(f"The regret was measured on {fixed_set(deals)}.")
        return replace(self, regrets={**self.regrets, regret.objective: regret}, notes=notes)

    def table(self, by_seat: bool = False) -> Table:
        """The figures, with their notes.

        Args:
            by_seat: Also give a row for each seat against each opponent.

        Returns:
            A row for each opponent.
        """
        return replace(_table(self.results, by_seat), notes=self.notes)

    def blocks(self, by_seat: bool = True) -> list[str | Table]:
        """The evaluation as paragraphs and tables.

        Args:
            by_seat: Also give a row for each seat against each opponent.
        """
        blocks: list[str | Table] = [
            f"{self.entrants[0].label} in {self.rules.summary()}: {self.games:,} games a match, seed {self.seed}.",
            _table(self.results, by_seat),
            "\n".join(result.sentence for result in self.results),
        ]
        for objective in OBJECTIVES:
            if objective in self.regrets:
                blocks += self.regrets[objective].blocks()
        return [*blocks, *(f"Note: {note}" for note in self.notes)]

    def to_json(self) -> dict[str, Any]:
        """The evaluation as `eval --json` prints it."""
        regrets = {"win_regret": self.win_regret, "regret": self.regret}
        return {
            **self.rules.to_dict(changed_only=True),
            "agent": self.agent,
            "seed": self.seed,
            "deals": self.deals,
            "regret_deals": self.regret.outcome.deals if self.regret else None,
            "notes": self.notes,
            **replies_json(self.replies),
            "matches": [result.to_json() for result in self.results],
            **{key: regret.to_json() for key, regret in regrets.items() if regret},
        }


def _seats(outcome: Outcome, rules: Rules) -> list[tuple[int, str]]:
    """Each seat that the agent had in some game, counted from 1, with the prefix of its tallies."""
    return [(seat + 1, f"seat{seat}.") for seat in range(rules.players) if outcome[f"seat{seat}.score"].count]


def _table(results: Sequence[Result], by_seat: bool) -> Table:
    money = results[0].rules.money_name
    if results[0].opponent_alone:
        headings = ["against", f"agent's {money}", "theirs", "difference"]
    else:
        headings = ["against", "score [95%]", "wins", "draws", "losses", "trunc.", money]
    if results[0].adjusted:
        headings.append("luck-adjusted")
    rows: list[list[Cell]] = []
    for result in results:
        if result.opponent_alone:
            rows.append([result.opponent, result.money, result.opponent_money, result.margin, result.adjusted])
            continue
        rows.append([result.opponent, *_counts(result.outcome, ""), result.adjusted])
        if by_seat:
            for seat, prefix in _seats(result.outcome, result.rules):
                rows.append([f"  seat {seat}", *_counts(result.outcome, prefix), None])
    # Each row ends in its adjusted figure, which is shown only if there is a heading for it.
    return Table(headings, [row[: len(headings)] for row in rows])


def _counts(outcome: Outcome, prefix: str) -> list[Cell]:
    endings = [round(outcome[prefix + ending].total) for ending in _ENDINGS.values()]
    return [outcome[f"{prefix}score"].share(), *endings, Worded.of(outcome[f"{prefix}money"].mean, ".2f")]

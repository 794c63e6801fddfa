"""The results of a balance study, as figures, tables and JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.balance import verdicts
from ballyhoo.evaluation.balance.choices import choices_of
from ballyhoo.evaluation.balance.design import Chosen
from ballyhoo.evaluation.balance.self_play import deal_share
from ballyhoo.evaluation.balance.worth import RESULT_NAMES, Worth
from ballyhoo.evaluation.match import Outcome
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.tables import Cell, Table
from ballyhoo.evaluation.stats.tally import Estimate, estimates_json
from ballyhoo.solvers.yardstick import Objective


@dataclass(frozen=True, repr=False)
class Balance(Shown):
    """A game as one agent plays it against itself. `ballyhoo.balance` gives one.

    Every figure but `exact_first_seat` is an estimate from a sample of games or deals, with a 95% interval.

    Attributes:
        rules: The rules that were studied.
        agent: Who played every seat, and why.
        card_agent: Who played the games that measure the cards, if there are cards to measure.
        games: How many games were asked for. Each deal is played in full, so there may have been a few more.
        seed: The seed of the deals, the dice and the agent's own choices.
        deals: The size of the fixed set of deals that `agent` played, or None if each deal was fresh.
        outcome: The tallies of its games against itself.
        exact_first_seat: The first seat's score under perfect play, where the exact solver played for the win.
        objective: What the verdicts go by: `win` or `coins`.
        choices: What each choice is worth.
        cards: What each kind of card is worth.
        choices_method: How the choices were measured, in words.
        cards_method: How the cards were measured, in words.
        notes: What else a reader of the figures should know.
    """

    rules: Rules
    agent: Chosen
    card_agent: str | None
    games: int
    seed: int
    deals: int | None
    outcome: Outcome
    exact_first_seat: float | None
    objective: Objective
    choices: list[Worth]
    cards: list[Worth]
    choices_method: str
    cards_method: str
    notes: list[str]

    @property
    def seats(self) -> list[Estimate]:
        """The score of each place in the turn order. Empty in solitaire."""
        if self.rules.players == 1:
            return []
        return [self.outcome[f"seat{place}"].share() for place in range(self.rules.players)]

    @property
    def figures(self) -> dict[str, Estimate]:
        """The shape of a game, by the keys of the JSON. Those that do not apply to these rules are left out."""
        found = {name: self.outcome[name].estimate() for name in ("rounds", "decisions", "money")}
        if self.rules.players > 1:
            for name in "draws", "truncations", "comebacks":
                if self.outcome[name].count:
                    found[name] = self.outcome[name].share()
        if self.rules.has_deal and (share := deal_share(self.outcome)):
            found["deal_share"] = share
        return found

    @property
    def unit_name(self) -> str:
        """What tables call a loss in `objective`: `score`, or the game's word for its money."""
        return self._unit_of(self.objective)

    @property
    def sample(self) -> str:
        """The number of games and the seed, in words."""
        return f"{self.outcome['rounds'].count:,} games, seed {self.seed}"

    @property
    def played_by(self) -> str:
        """Who played and why, in a sentence."""
        return f"Every seat is played by {self.agent.entrant.label}, {self.agent.reason}."

    def loss(self, worth: Worth) -> Estimate:
        """The figure by which a choice or a card is judged.

        Args:
            worth: One of `choices` or `cards`.

        Returns:
            What a player loses without it, in `objective`.
        """
        return worth.losses[self.objective]

    def size(self, worth: Worth) -> str:
        """How much a choice or a card is worth, in plain words.

        Args:
            worth: One of `choices` or `cards`.

        Returns:
            `pays well`, `pays`, `hardly ever pays`, `is within noise` or `does harm`.
        """
        scale = 1 if self.objective == "win" else max(abs(self.outcome["money"].mean), 1)
        return verdicts.size_of(self.loss(worth), scale)

    @property
    def finding(self) -> str:
        """Fairness and the choice that matters most, with what is beyond noise first. Failing both, the cards lead."""
        beyond_noise: dict[str, bool] = {}
        if self.seats:
            beyond_noise[verdicts.fairness(self.seats, self.exact_first_seat)] = verdicts.has_edge(self.seats)
        if self.choices:
            beyond_noise[self._main_choice()] = bool(self._choices_that_matter())
        cards = [self.loss(card) for card in self.cards]
        if not any(beyond_noise.values()) and any(verdicts.sides_of(cards)):
            beyond_noise[verdicts.spread_of_cards(cards)] = True
        return " ".join(sorted(beyond_noise, key=lambda it: not beyond_noise[it])) or verdicts.length(self.figures)

    @property
    def verdicts(self) -> list[str]:
        """The study's findings, in plain words."""
        found = []
        if self.seats:
            found.append(verdicts.fairness(self.seats, self.exact_first_seat))
        found += verdicts.shape(self.rules, self.figures)
        if self.choices:
            found.append(self._main_choice())
        idle = [worth.name for worth in self.choices if self.size(worth) == verdicts.NEGLIGIBLE]
        if idle:
            found.append(f"A player would hardly miss: {', '.join(idle)}.")
        if self.cards:
            found.append(verdicts.spread_of_cards([self.loss(card) for card in self.cards]))
        return found

    def game_table(self) -> Table:
        """The seats and the shape of a game.

        Returns:
            A row for each of `seats` and `figures`.
        """
        labels = {
            "rounds": "rounds a game",
            "decisions": "decisions a game",
            "money": f"final {self.rules.money_name}",
            "draws": "share of games drawn",
            "truncations": "share of games cut short",
            "comebacks": "share of wins from behind",
            "deal_share": "share of variance due to the deal",
        }
        rows: list[list[Cell]] = [[f"score of seat {place}", seat] for place, seat in enumerate(self.seats, 1)]
        for name, figure in self.figures.items():
            if name != "truncations" or figure.mean > 0:
                rows.append([labels[name], figure])
        return Table(["figure", "mean [95%]"], rows)

    def choices_table(self) -> Table:
        """What each choice is worth.

        Returns:
            A row for each of `choices`.
        """
        words = {
            "choice": [worth.name for worth in self.choices],
            "verdict": [self.size(worth) for worth in self.choices],
        }
        if any(worth.plan for worth in self.choices):
            words["best plan"] = [worth.plan for worth in self.choices]
        used: list[Cell] = [worth.used for worth in self.choices]
        return _from_columns(words, self._loss_columns(self.choices) | {"share of games used": used})

    def cards_table(self) -> Table:
        """What each kind of card is worth.

        Returns:
            A row for each of `cards`.
        """
        words = {"card": [card.name for card in self.cards], "words": [", ".join(card.words) for card in self.cards]}
        return _from_columns(words, self._loss_columns(self.cards))

    def blocks(self) -> list[str | Table]:
        """The study as paragraphs and tables."""
        blocks: list[str | Table] = [f"{self.rules.summary()}: {self.sample}. {self.played_by}", self.game_table()]
        if self.choices:
            blocks += [self.choices_method, self.choices_table()]
        if self.cards:
            blocks += [self.cards_method, self.cards_table()]
        return [*blocks, *self.verdicts, *(f"Note: {note}" for note in self.notes)]

    def to_json(self) -> dict[str, Any]:
        """The study as plain values.

        Returns:
            What `ballyhoo balance --json` prints.
        """
        methods = {"choices": self.choices_method, "cards": self.cards_method}
        return {
            **self.rules.to_dict(changed_only=True),
            "agent": self.agent.entrant.name,
            "agent_label": self.agent.entrant.label,
            "agent_reason": self.agent.reason,
            "card_agent": self.card_agent,
            "games": self.outcome["rounds"].count,
            "seed": self.seed,
            "deals": self.deals,
            "finding": self.finding,
            "verdicts": self.verdicts,
            "seats": [
                {"seat": place, "score": seat.mean, "ci95": seat.ci95} for place, seat in enumerate(self.seats, 1)
            ],
            "exact_first_seat": self.exact_first_seat,
            **estimates_json(self.figures),
            "unit": RESULT_NAMES[self.objective],
            "choices": [worth.to_json() | {"verdict": self.size(worth)} for worth in self.choices],
            "cards": [card.to_json() for card in self.cards],
            "methods": methods,
            "notes": [note for note in (*methods.values(), *self.notes) if note],
        }

    def _unit_of(self, objective: Objective) -> str:
        return "score" if objective == "win" else self.rules.money_name

    def _loss_columns(self, worths: list[Worth]) -> dict[str, list[Cell]]:
        """Columns by heading: the loss in `objective`, and then the other one if it was measured and is of interest."""
        objectives = [self.objective]
        if self.objective == "win" and choices_of(self.rules).shows_money:
            objectives.append("coins")
        if self.objective == "coins" and any(worth.score for worth in worths):
            objectives.append("win")
        return {f"{self._unit_of(each)} lost": [worth.losses[each] for worth in worths] for each in objectives}

    def _choices_that_matter(self) -> list[Worth]:
        """The choices whose loss is beyond noise, allowing for how many there are."""
        return [worth for worth in self.choices if self.loss(worth).one_of(len(self.choices)).side_of(0)]

    def _main_choice(self) -> str:
        """A sentence on the choice that the game puts first, unless only others matter; or on the one worth most."""
        matter = self._choices_that_matter()
        headline = choices_of(self.rules).headline
        if worth := next((it for it in matter or self.choices if it.name == headline), None):
            start = f"{worth.name.capitalize()} {self.size(worth)}"
        elif matter:
            worth = max(matter, key=lambda worth: self.loss(worth).mean)
            start = f"The choice worth most is {worth.name}"
        else:
            return "No choice has a worth beyond noise."
        return f"{start}: a player who is forbidden it loses {self.loss(worth).text()} in {self.unit_name}."


def _from_columns(words: Mapping[str, Sequence[Cell]], figures: Mapping[str, Sequence[Cell]]) -> Table:
    columns = {**words, **figures}
    return Table(list(columns), list(zip(*columns.values(), strict=True)), left=len(words))

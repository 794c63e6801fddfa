"""The results of a balance study, as verdicts, tables and JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.balance.strongest import Chosen
from ballyhoo.evaluation.balance.worth import Worth, choices_of
from ballyhoo.evaluation.match import Outcome
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.tables import Cell, Table
from ballyhoo.evaluation.stats.tally import Estimate, estimates_json
from ballyhoo.solvers.judges import has_expert

# Below the first of these an effect hardly matters, and above the second it matters a lot. In score, or as a share of
# the money with which a player ends.
SMALL, LARGE = 0.01, 0.05


@dataclass(frozen=True, repr=False)
class Balance(Shown):
    """A game as one agent plays it against itself. `unit` is what worth is judged in: `score` or `money`."""

    rules: Rules
    agent: Chosen
    games: int
    seed: int
    deals: int | None
    outcome: Outcome
    #: The first seat's score under perfect play, where the solver gives it.
    exact_first_seat: float | None
    unit: str
    choices: list[Worth]
    cards: list[Worth]
    choices_method: str
    cards_method: str
    notes: list[str]

    @property
    def seats(self) -> list[Estimate]:
        """The score of each place in the turn order. Empty in solitaire."""
        players = self.rules.players
        return [self.outcome[f"seat{place}"].share() for place in range(players if players > 1 else 0)]

    @property
    def figures(self) -> dict[str, Estimate]:
        """The shape of a game, by the keys of the JSON. Those that do not apply to these rules are left out."""
        outcome = self.outcome
        found = {name: outcome[name].estimate() for name in ("rounds", "decisions", "money")}
        if self.seats:
            found |= {
                f"{name}s": outcome[name].share() for name in ("draw", "truncation", "comeback") if outcome[name].count
            }
        if self.rules.has_deal and outcome["deal"].counts.any():
            found["deal_share"] = outcome["deal"].estimate()
        return found

    @property
    def unit_name(self) -> str:
        return "score" if self.unit == "score" else self.rules.money_name

    @property
    def sample(self) -> str:
        return f"{self.outcome['rounds'].count:,} games, seed {self.seed}"

    @property
    def played_by(self) -> str:
        return f"Every seat is played by {self.agent.entrant.name}, {self.agent.reason}."

    def loss(self, worth: Worth) -> Estimate:
        """A worth in `unit`."""
        return getattr(worth, self.unit)

    def size(self, worth: Worth) -> str:
        """How much something is worth, in plain words."""
        loss, scale = self.loss(worth), 1 if self.unit == "score" else max(abs(self.outcome["money"].mean), 1)
        if max(-loss.low, loss.high) < SMALL * scale:
            return "hardly ever pays"
        if (side := loss.side_of(0)) <= 0:
            return "does harm" if side else "is within noise"
        return "pays well" if loss.mean > LARGE * scale else "pays" if loss.mean > SMALL * scale else "hardly ever pays"

    @property
    def finding(self) -> str:
        """Fairness and the choice that matters most, in a sentence or two."""
        return " ".join(filter(None, [self._fairness(), self._main_choice()])) or self._length()

    @property
    def verdicts(self) -> list[str]:
        """All that was found, in plain words."""
        figures, found = self.figures, [self._fairness(), self._length()]
        if self.seats:
            cut = figures["truncations"].mean
            found.append(
                f"{figures['draws'].mean:.1%} of games are drawn{f', and {cut:.1%} are cut short' * (cut > 0)}."
            )
        if comebacks := figures.get("comebacks"):
            rate = "rare" if comebacks.mean < 0.1 else "common" if comebacks.mean > 0.2 else "occasional"
            found.append(
                f"Comebacks are {rate}: {comebacks.mean:.0%} of winners were behind in {self.rules.money_name} "
                "two-thirds of the way through."
            )
        if deal := figures.get("deal_share"):
            weight = "little" if deal.mean < 0.1 else "much" if deal.mean > 0.3 else "a fair part"
            found.append(f"The deal decides {weight}: it explains {max(deal.mean, 0):.0%} of the variance in results.")
        elif not self.rules.has_deal:
            found.append("There is no deal, so only the seat, the dice and the choices decide.")
        found.append(self._main_choice())
        if idle := [worth.name for worth in self.choices if self.size(worth) == "hardly ever pays"]:
            found.append(f"A player would hardly miss: {', '.join(idle)}.")
        if self.cards:
            worst, best = (pick(self.cards, key=lambda card: self.loss(card).mean) for pick in (min, max))
            found.append(
                f"Against a card from the deck, cards are worth from {self.loss(worst).mean:+.2f} ({worst.name}) "
                f"to {self.loss(best).mean:+.2f} ({best.name}) in {self.unit_name}."
            )
        return [verdict for verdict in found if verdict]

    def game_table(self) -> Table:
        """The seats and the shape of a game."""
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
        rows += [[labels[key], value] for key, value in self.figures.items() if value.mean or key != "truncations"]
        return Table(["figure", "mean [95%]"], rows)

    def choices_table(self) -> Table:
        """What each choice is worth."""
        worths = self.choices
        words = {"choice": [worth.name for worth in worths], "verdict": [self.size(worth) for worth in worths]}
        return _table({**words, **self._losses(worths), "share of games used": [worth.used for worth in worths]})

    def cards_table(self) -> Table:
        """What each kind of card is worth."""
        words = {"card": [card.name for card in self.cards], "words": [", ".join(card.words) for card in self.cards]}
        return _table({**words, **self._losses(self.cards)})

    def blocks(self) -> list[str | Table]:
        """All of it for a reader, as paragraphs and tables."""
        blocks: list[str | Table] = [f"{self.rules.summary()}: {self.sample}. {self.played_by}", self.game_table()]
        blocks += [self.choices_method, self.choices_table()] if self.choices else []
        blocks += [self.cards_method, self.cards_table()] if self.cards else []
        return [*blocks, *self.verdicts, *(f"Note: {note}" for note in self.notes)]

    def to_json(self) -> dict[str, Any]:
        return {
            **self.rules.to_dict(changed_only=True),
            "agent": self.agent.entrant.name,
            "agent_reason": self.agent.reason,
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
            "unit": self.unit,
            "choices": [worth.to_json() | {"verdict": self.size(worth)} for worth in self.choices],
            "cards": [card.to_json() for card in self.cards],
            "notes": [note for note in (self.choices_method, self.cards_method, *self.notes) if note],
        }

    def _losses(self, worths: list[Worth]) -> dict[str, list[Cell]]:
        """Columns by heading. Money is shown where a solver plays for it; elsewhere it is just a means to a win."""
        columns: dict[str, list[Cell]] = {f"{self.unit_name} lost": [self.loss(worth) for worth in worths]}
        if has_expert(self.rules):
            columns[f"{self.rules.money_name} lost"] = [worth.money for worth in worths]
        return columns | ({"score lost": [worth.score for worth in worths]} if worths and worths[0].score else {})

    def _fairness(self) -> str:
        if not (seats := self.seats):
            return ""
        equal = 1 / len(seats)
        place, best = max(enumerate(seats, 1), key=lambda seat: seat[1].mean)
        who = "The opener" if place == 1 else "The last to move" if place == len(seats) else f"Seat {place}"
        exact = f" ({self.exact_first_seat:.4f} by exact solution)" if self.exact_first_seat and place == 1 else ""
        scores = f"{best.text()}{exact}, where an equal share is {equal:.3g}"
        if all(max(equal - seat.low, seat.high - equal) < SMALL for seat in seats):
            return f"The seats are fair: the best of them scores {scores}."
        if best.side_of(equal) <= 0:
            return f"No seat has an edge beyond noise: the best of them scores {scores}."
        edge = best.mean - equal
        return (
            f"{who} has {'a large' if edge > LARGE else 'an' if edge > SMALL else 'a slight'} edge, scoring {scores}."
        )

    def _length(self) -> str:
        return (
            f"A game lasts {self.outcome['rounds'].mean:.1f} rounds and {self.outcome['decisions'].mean:.0f} decisions."
        )

    def _main_choice(self) -> str:
        if not self.choices:
            return ""
        named = [worth for worth in self.choices if worth.name == choices_of(self.rules).headline]
        worth = max(named or self.choices, key=lambda worth: self.loss(worth).mean)
        start = f"{worth.name.capitalize()} {self.size(worth)}" if named else f"The choice worth most is {worth.name}"
        return f"{start}: a player who is forbidden it loses {self.loss(worth).text()} in {self.unit_name}."


def _table(columns: Mapping[str, Sequence[Cell]]) -> Table:
    return Table(list(columns), list(zip(*columns.values(), strict=True)), left=2)

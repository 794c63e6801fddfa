"""A position in readable form. Each game's `position` module adds its own fields to these."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from ballyhoo.core.errors import InputError
from ballyhoo.core.options import Options, Whole
from ballyhoo.envs.engine.record import NOBODY, Status
from ballyhoo.envs.game import Part

Money = Annotated[Whole, Field(ge=-(10**7), le=10**7)]
Seat = Annotated[Whole, Field(ge=0, le=7)]


def demand(holds: object, fault: str) -> None:
    """Refuse a position that play could not lead to. The kernels trust their records, and check no index."""
    if not holds:
        raise InputError(f"The position is impossible: {fault}.")


class Position(Options):
    """Players are indices, and lists over players are in that order."""

    status: Literal["live", "over", "truncated"]
    first: Seat
    to_move: Seat
    money: tuple[Money, ...]
    winners: tuple[Seat, ...]
    forfeited: Seat | None

    @classmethod
    def read(cls, game: np.void, rules: Any) -> Self:
        """The position in a game's record."""
        players = range(rules.players)
        shared = {
            "status": Status(game["status"]).name.lower(),
            "first": game["first"],
            "to_move": game["player"],
            "money": game["money"][: rules.players].tolist(),
            "winners": [player for player in players if game["winners"] >> player & 1],
            "forfeited": None if game["forfeited"] == NOBODY else game["forfeited"],
        }
        return cls.model_validate(shared | cls.read_own(game, rules))

    def write(self, game: np.void, rules: Any) -> None:
        """Put this position in a game's record, if it is possible under the rules."""
        demand(len(self.money) == rules.players, f"there are {rules.players} players, each with money")
        demand(max(self.first, self.to_move, self.forfeited or 0, *self.winners) < rules.players, "no such player")
        demand(self.status != "live" or (not self.winners and self.forfeited is None), "a live game has no result")
        game["status"], game["first"], game["player"] = Status[self.status.upper()], self.first, self.to_move
        game["money"][: rules.players] = self.money
        game["winners"] = sum(1 << player for player in set(self.winners))
        game["forfeited"] = NOBODY if self.forfeited is None else self.forfeited
        self.write_own(game, rules)

    def seen_by(self, viewer: int, rules: Any) -> dict[str, Any]:
        """The position as plain values, with None for whatever that player may not know."""
        return self.model_dump(mode="json")

    @staticmethod
    def redraw_hidden(games: np.ndarray, rules: Any, viewer: int, rng: np.random.Generator) -> None:
        """In copies of one record, draw afresh all that the viewer cannot see."""

    @classmethod
    @abstractmethod
    def read_own(cls, game: np.void, rules: Any) -> dict[str, Any]:
        """The game's own fields."""

    @abstractmethod
    def write_own(self, game: np.void, rules: Any) -> None:
        """Check and write the game's own fields."""


@dataclass(frozen=True)
class Positions(Part):
    """How a game's record is read and written, for snapshots, saved games and copies."""

    what = "readable positions"
    model: type[Position]


@dataclass(frozen=True)
class Cards(Part):
    """A game's deal, for libraries in which each card is a chance event. A hand is by deck and slot.

    Attributes:
        decks: For the rules: each deck's cards, with equal values for cards that play alike.
        slots: For the rules: how many cards of each deck are in a hand.
        script: For everyone's hands: the `reset` options that deal them.
        hidden: For a record and its rules: (players, decks, slots) whether only its holder may see each card.
    """

    decks: Callable[[Any], list[list[Any]]] = lambda rules: []
    slots: Callable[[Any], int] = lambda rules: 0
    script: Callable[[list[list[list[Any]]]], dict[str, Any]] = lambda hands: {}
    hidden: Callable[[np.void, Any], np.ndarray] = lambda game, rules: np.zeros((rules.players, 0, 0), bool)

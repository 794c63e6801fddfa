"""The part of a game that says what a balance study can take away from a player."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.game import Part
from ballyhoo.envs.rules import Rules


class CardKind(NamedTuple):
    """Cards that play alike, and differ only in their words."""

    name: str
    words: list[str]


# By the number of a deck, and then by the number that stands for a kind of card in a game's record.
Decks = dict[int, dict[int, CardKind]]


@dataclass(frozen=True)
class Choices(Part):
    """What a balance study can take away from a player."""

    #: Given the rules: each choice, with the actions that make it.
    actions: Callable[[Any], dict[str, list[str]]] = lambda rules: {}
    #: Two choices of which a player must keep one, or it would be left with no move.
    either_or: frozenset[str] = frozenset()
    #: A record's `round` during the first round.
    first_round: int = 0
    #: The choice, if any, that the finding speaks of.
    headline: str = ""
    #: Whether tables show the money lost beside the score. They do not where money is only a means to the win.
    shows_money: bool = False
    #: Given the coins' yardstick and games just dealt: for each choice, what a ban on it costs a player in each game.
    solve_without: Callable[[Any, np.ndarray], dict[str, np.ndarray]] | None = None
    #: Given the rules: the kinds of card in each deck that has a card to spare.
    decks: Callable[[Any], Decks] = lambda rules: {}
    #: `(rules, games, seats, deck, rng)` changes a card of each seat for one left in the deck. Returns the kinds lost.
    take_card: Callable[..., np.ndarray] | None = None


def choices_of(rules: Rules) -> Choices:
    """The choices that a balance study can ban under these rules."""
    return load_game(rules).part(Choices)

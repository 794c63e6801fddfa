"""A position in OpenSpiel, where each card and each die is a chance node.

The kernel rolls its own dice within a step. So a step is tried with the dice so far as its script: if it rolls one
more, that die is the next chance node, and otherwise the step stands.
"""

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pyspiel

from ballyhoo.core.errors import IllegalMoveError
from ballyhoo.envs.adapters.pettingzoo.saved_game import position_of
from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.chance import DIE_ROLLED
from ballyhoo.envs.game import Kernel
from ballyhoo.envs.position import Cards, Positions
from ballyhoo.envs.rules import Rules

CHANCE, TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)


class Table(threading.local):
    """What the states of a game share: the order of the deal, and an engine on which to try things."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.cards = rules, load_game(rules).part(Cards)
        self.batch = Batch(rules, 1, 0, autoreset=False, record_events=True)
        self.has_secrets = bool(self.cards.hidden(self.batch.records[0], rules).any())
        decks = [Counter(deck) for deck in self.cards.decks(rules)]
        #: For each deck, the kinds of card and how many there are of each. A card's outcome is its kind's place.
        self.kinds, self.counts = [list(deck) for deck in decks], [list(deck.values()) for deck in decks]
        self.shape = rules.players, len(decks), self.cards.slots(rules)
        #: The player, deck and slot of each card in turn. After them, chance picks who goes first.
        self.order = list(np.ndindex(self.shape))

    def odds(self, deck: int, out: Sequence[int | None]) -> list[tuple[int, float]]:
        """The chance of each kind of card, when these are out."""
        gone = Counter(card for card, place in zip(out, self.order, strict=False) if place[1] == deck)
        left = [count - gone[kind] for kind, count in enumerate(self.counts[deck])]
        return [(kind, count / sum(left)) for kind, count in enumerate(left) if count]

    def holding(self, record: bytes, rolls: Sequence[int] = ()) -> Batch:
        self.batch.adopt(np.frombuffer(record, self.batch.records.dtype), 0, rolls)
        return self.batch


def table_for(rules: Rules) -> Table:
    """The table of the game as it was last registered."""
    return _table_of(rules, load_game(rules).kernel)


@lru_cache(maxsize=16)
def _table_of(rules: Rules, kernel: Kernel) -> Table:
    return Table(rules)


def _deserialised(game: Any, text: str) -> "SpielState":
    return game.deserialize_state(text)


class SpielState(pyspiel.State):
    """OpenSpiel deep-copies and pickles the attributes, so they are few and plain."""

    def __init__(self, game: Any) -> None:
        super().__init__(game)
        self._deal: tuple[int, ...] = ()
        # The position at the last decision, its legal moves, and all that has happened in public.
        self._record, self._legal, self._story = b"", (), ""
        # A move that waits for its dice, with those rolled so far; and the sides of the next.
        self._pending: tuple[int, ...] = ()
        self._sides, self._player = 0, CHANCE
        self._start_money = self._returns = (0.0,) * game.num_players()

    def __reduce__(self) -> tuple[Any, ...]:
        """OpenSpiel's own pickle has only the game's name, which a new process does not know."""
        return _deserialised, (self.get_game(), self.serialize())

    @property
    def _table(self) -> Table:
        return self.get_game().table

    @property
    def dealt(self) -> bool:
        return bool(self._record)

    def current_player(self) -> int:
        return self._player

    def is_terminal(self) -> bool:
        return self._player == TERMINAL

    def returns(self) -> list[float]:
        return list(self._returns)

    def _legal_actions(self, player: int) -> list[int]:
        return list(self._legal)

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """A kind of card, the first player, or a die's face less 1."""
        if not self.dealt and len(self._deal) < len((table := self._table).order):
            return table.odds(table.order[len(self._deal)][1], self._deal)
        count = self._sides or self.num_players()
        return [(outcome, 1 / count) for outcome in range(count)]

    def _action_to_string(self, player: int, action: int) -> str:
        table = self._table
        if player != CHANCE:
            return table.rules.action_names[action]
        if self.dealt:
            return f"die shows {action + 1}"
        if len(self._deal) == len(table.order):
            return f"player {action} goes first"
        holder, deck, _ = table.order[len(self._deal)]
        return f"player {holder} is dealt {table.kinds[deck][action]}"

    def _apply_action(self, action: int) -> None:
        table, action = self._table, int(action)
        allowed = [outcome for outcome, _ in self.chance_outcomes()] if self._player == CHANCE else self._legal
        if action not in allowed:
            raise IllegalMoveError(f"The action {action} is not legal here. Legal actions: {list(allowed)}.")
        if self.dealt:
            self._story += f" d{action + 1}" if self._pending else f" a{action}"
            self._try(table, (*self._pending, action + 1) if self._pending else (action,))
        elif len(self._deal) < len(table.order):
            self._deal += (action,)
        else:
            hands = np.reshape(np.array(self._deal, int), table.shape)
            cards = [[[table.kinds[deck][it] for it in own] for deck, own in enumerate(hand)] for hand in hands]
            table.batch.reset(0, {"first": action, **table.cards.script(cards)})
            self._story, self._start_money = f" first {action}", tuple(table.batch.money[0].tolist())
            self._settle(table.batch)

    def _try(self, table: Table, pending: tuple[int, ...]) -> None:
        batch = table.holding(self._record, rolls := pending[1:])
        batch.raw.step(batch.raw.all_rows, np.array(pending[:1]))
        events = batch.events
        if len(sides := events["subject"][events["kind"] == DIE_ROLLED]) > len(rolls):
            self._pending, self._sides, self._player = pending, int(sides[len(rolls)]), CHANCE
        else:
            self._settle(batch)

    def _settle(self, batch: Batch) -> None:
        self._record, self._legal = batch.records.tobytes(), tuple(np.flatnonzero(batch.masks[0]).tolist())  # type: ignore[assignment]
        self._pending, self._sides, self._player = (), 0, TERMINAL if batch.done[0] else int(batch.players[0])
        if self._player == TERMINAL:
            # The engine's rewards are float32, which OpenSpiel would not find to sum to zero.
            players, won = batch.rules.players, batch.records["winners"][0] >> np.arange(batch.rules.players) & 1
            gains = batch.money[0] - np.array(self._start_money, float)
            self._returns = tuple(
                (gains if batch.rules.pays_money else (players * won / won.sum() - 1) / (players - 1)).tolist()
            )

    def seen_by(self, player: int) -> tuple[np.ndarray, np.ndarray]:
        """Ballyhoo's observation and mask, as at the last decision. Before the first, both are all zeros."""
        table = self._table
        if not self.dealt:
            return np.zeros_like(table.batch.observations[0]), np.zeros_like(table.batch.masks[0])
        return table.holding(self._record).view(0, player)

    def _cards_known(self, player: int) -> list[int | None]:
        table = self._table
        hidden = np.full(table.shape, table.has_secrets)
        if self.dealt:
            hidden = table.cards.hidden(np.frombuffer(self._record, table.batch.records.dtype)[0], table.rules)
        places = zip(self._deal, table.order, strict=False)
        return [None if hidden[place] and place[0] != player else card for card, place in places]

    def recalled_by(self, player: int) -> str:
        """The cards that this player has seen, and every move and die."""
        return (
            " ".join([f"p{player}", *("?" if it is None else str(it) for it in self._cards_known(player))])
            + self._story
        )

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "SpielState":
        """This history, with the cards that the player has not seen dealt afresh."""
        table, cards, state = self._table, self._cards_known(player), self.get_game().new_initial_state()
        for place in (place for place, card in enumerate(cards) if card is None):
            kinds, chances = zip(*table.odds(table.order[place][1], cards), strict=True)
            cards[place] = kinds[int(np.searchsorted(np.cumsum(chances[:-1]), sampler(), "right"))]
        for action in [*cards, *self.history()[len(cards) :]]:
            state.apply_action(action)
        return state

    def __str__(self) -> str:
        """Text that is the same for two decisions only if they have the same future."""
        if not self.dealt:
            return f"dealt {list(self._deal)}"
        batch = self._table.holding(self._record)
        readable = load_game(batch.rules).has(Positions)
        position = position_of(batch).model_dump_json() if readable else self._record.hex()
        return f"{position} then {list(self._pending)}" if self._pending else position

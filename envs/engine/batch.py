"""The batch engine: many games at once, all seats, in plain arrays. Every other adapter is built on it."""

import copy
import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ballyhoo.core.errors import (
    ActionError,
    IllegalMoveError,
    IllegalMoveWarning,
    InputError,
    brief,
    choose,
    whole_number,
)
from ballyhoo.envs.engine.chance import Seeds, derive_seed, read_script, seed_or_fresh, seeds_by_game
from ballyhoo.envs.engine.lone_game import LoneGame
from ballyhoo.envs.engine.loops import SETUP, find_faults
from ballyhoo.envs.engine.meter import RUNNING, Help, note_help
from ballyhoo.envs.engine.raw_games import RawGames
from ballyhoo.envs.engine.record import NOBODY, Status
from ballyhoo.envs.rules import Rules

MAX_GAMES = 1_048_576
MAX_THREADS = 256
_WORTH_SPECIALISING = 4096
_SCRIPT_KEYS = ("first", "rolls", "hands")
_LIVE, _OVER, _TRUNCATED = map(np.uint8, Status)

OnIllegal = Literal["forfeit", "raise"]


class Batch:
    """`num_games` independent games, dealt and ready. Whoever is to move in each takes its next action.

    The arrays are read-only views that the next `step` overwrites: copy what you keep.

    Args:
        rules: The rules of every game.
        num_games: How many games there are.
        seed: With a game's stream number and episode, this fixes its deal and dice. None draws a fresh seed.
        autoreset: Whether a game that ends is dealt again in the same step. If not, it ignores its actions.
        on_illegal: A masked-out action forfeits its game, or raises and leaves every game as it was.
        threads: How many threads share a step. The results are the same for any number.
        streams: Each game's stream number, by default its index. Games with one number get the same deals and dice.
        deals: If given, deals come from a fixed set of this many, by stream number plus episode.
        record_events: Keep what happened in each step, for `events`. Only for a batch of one.
        specialise: Compile the games for exactly these rules. It is faster, but costs seconds the first time.
            None does so for the default rules with 4,096 games or more.

    Attributes:
        records: The full state of each game, hidden cards and random streams included. Not for agents.

    Raises:
        InputError: If an argument is out of range.
    """

    def __init__(
        self,
        rules: Rules,
        num_games: int,
        seed: int | None = None,
        *,
        autoreset: bool = True,
        on_illegal: OnIllegal = "forfeit",
        threads: int = 1,
        streams: ArrayLike | None = None,
        deals: int | None = None,
        record_events: bool = False,
        specialise: bool | None = False,
    ) -> None:
        self.rules = rules
        count = whole_number("The number of games in a batch", num_games, 1, MAX_GAMES)
        self.on_illegal = choose("on_illegal", on_illegal, ("forfeit", "raise"))
        self.threads = whole_number("threads", threads, 1, MAX_THREADS)
        if record_events and count > 1:
            raise InputError("Only a batch of one game can record events.")
        if specialise is None:
            specialise = count >= _WORTH_SPECIALISING and not rules.changed()
        fixed_deals = 0 if deals is None else whole_number("deals", deals, 1, 2**31)
        setup = np.array([(0, fixed_deals, rules.pays_money, autoreset)], SETUP)
        self._hold(RawGames(rules, count, setup, self.threads, specialise, record_events))
        self.records["stream"] = self.raw.all_rows if streams is None else streams
        with self.raw.compiling():
            self.reset(seed_or_fresh(seed))

    def _hold(self, raw: RawGames) -> None:
        #: For Ballyhoo's own loops: the same games, with no checks.
        self.raw = raw
        self.records, self.num_games = raw.records, len(raw.records)
        # A game with a seed of its own has stream 0. These are the numbers that a shared seed gives back.
        self._streams: np.ndarray | None = None

    def with_games(self, raw: RawGames) -> "Batch":
        """For Ballyhoo's own use: a batch with these settings, around other games."""
        batch = copy.copy(self)
        batch._hold(raw)
        return batch

    @cached_property
    def lone(self) -> LoneGame:
        """For Ballyhoo's own use: a batch of one, in plain numbers."""
        return LoneGame(self.raw, self.step)

    def __getstate__(self) -> dict[str, Any]:
        """The attributes without the cached views, which in a copy would no longer be views."""
        return {name: value for name, value in vars(self).items() if name not in vars(Batch)}

    @cached_property
    def observations(self) -> np.ndarray:
        """(N, observation size) float32: each game as its player to move sees it."""
        return _read_only(self.raw.observations)

    @cached_property
    def masks(self) -> np.ndarray:
        """(N, actions) int8: 1 for each legal action. All 0 in a finished game."""
        return _read_only(self.raw.masks)

    @cached_property
    def players(self) -> np.ndarray:
        """(N,) int8: who is to move."""
        return _read_only(self.records["player"].view(np.int8))

    @cached_property
    def money(self) -> np.ndarray:
        """(N, players) int32: everyone's dollars or coins now."""
        return _read_only(self.records["money"][:, : self.rules.players])

    @cached_property
    def rewards(self) -> np.ndarray:
        """(N, players) float32: what each game's last step paid every player, mover or not."""
        return _read_only(self.raw.rewards)

    @property
    def done(self) -> np.ndarray:
        """(N,) bool: whether each game's last step ended it, with or without a result."""
        return self.raw.ends != _LIVE

    @property
    def terminated(self) -> np.ndarray:
        """(N,) bool: whether each game's last step ended it with a result."""
        return self.raw.ends == _OVER

    @property
    def truncated(self) -> np.ndarray:
        """(N,) bool: whether each game's last step took it to the round limit."""
        return self.raw.ends == _TRUNCATED

    @cached_property
    def final_money(self) -> np.ndarray:
        """(N, players) int32: the money with which a game ended, where `done`."""
        return _read_only(self.raw.final_money)

    @property
    def events(self) -> np.ndarray:
        """What happened in the last step, as records of `kind`, `player`, `subject` and `amount`."""
        return self.raw.events[: self.records["events"][0]].copy()

    def reset(
        self, seed: Seeds = None, options: Mapping[str, Any] | None = None, rows: ArrayLike | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Deal games again.

        Args:
            seed: Without one, each game goes on to its next episode. A list has a seed or None for every game of the
                batch, and deals each as a batch of one would.
            options: A script for these games: `first`, `rolls` and `hands`.
            rows: The games to deal. By default it is all of them.

        Returns:
            The observations and masks of all games.

        Raises:
            InputError: If a seed, a row or the script is not valid. No game then changes.
        """
        if RUNNING:
            with self.raw.changed_by_the_rules():
                self._deal(seed, options, rows)
        else:
            self._deal(seed, options, rows)
        return self.observations, self.masks

    def _deal(self, seed: Seeds, options: Mapping[str, Any] | None, rows: ArrayLike | None) -> None:
        chosen = self._rows(rows)
        if seed is None and not options:
            # A row that is listed twice is dealt once.
            self._deal_next(chosen if rows is None else np.unique(chosen))
            self.raw.rolls = self.raw.rolls[:0] if rows is None else self.raw.rolls
            return
        # Copying records is slow, so it is done only for some rows, or for a script that may yet be refused.
        in_place = rows is None and not options
        setup, games = (self.raw.setup, self.records) if in_place else (self.raw.setup[chosen], self.records[chosen])
        if (seeds := seeds_by_game(seed, self.num_games)) is not None:
            places = [place for place, row in enumerate(chosen.tolist()) if seeds[row] is not None]
            self._streams = self.records["stream"].copy() if self._streams is None else self._streams
            setup["key"][places] = [derive_seed(seeds[row]) for row in chosen[places].tolist()]
            games["episode"][places], games["stream"][places] = -1, 0
        elif seed is not None:
            setup["key"] = derive_seed(whole_number("seed", seed, 0))
            games["episode"] = -1
            if self._streams is not None:
                games["stream"] = self._streams[chosen]
        self.raw.loops.start(games, self.raw.packed_rules, setup, self.raw.all_rows[: len(games)])
        rolls = read_script(self.rules, games, options) if options else None
        if options and not self.raw.imagined and any(options.get(key) is not None for key in _SCRIPT_KEYS):
            note_help(Help.EDITED_GAMES)
        if rolls is not None:
            self.records["scripted"] = 0
            self.raw.rolls = rolls
        elif rows is None:
            self.raw.rolls = self.raw.rolls[:0]
        if not in_place:
            self.records[chosen] = games
            if seed is not None:
                self.raw.setup[chosen] = setup
        self.raw.ends[chosen] = self.raw.rewards[chosen] = 0
        self.raw.show(chosen)

    def deal_next(self, rows: np.ndarray) -> None:
        """For Ballyhoo's own use: `reset` with no seed or script, for rows that are known to be right."""
        if RUNNING:
            with self.raw.changed_by_the_rules():
                self._deal_next(rows)
        else:
            self._deal_next(rows)

    def _deal_next(self, rows: np.ndarray) -> None:
        if len(rows) == self.num_games == 1:
            self.lone.deal()
        else:
            self.raw.deal_next(rows)

    @property
    def key(self) -> int:
        """What the first game's seed became. With a game's stream number and episode, it starts the game's streams."""
        return int(self.raw.setup["key"][0])

    def rolls_to_come(self, row: int) -> tuple[int, ...]:
        """The scripted rolls that a game has yet to use."""
        return tuple(self.raw.rolls[len(self.raw.rolls) - self.records["scripted"][row] :].tolist())

    def adopt(self, records: np.ndarray, key: int, rolls: Sequence[int]) -> None:
        """Go on from these records, with the `key` and the scripted rolls that they had in another batch."""
        self.raw.setup["key"], self.raw.rolls = key, np.array(rolls, np.int64)
        self.put(self.raw.all_rows, records)
        self.records["scripted"] = len(rolls)

    def put(self, rows: ArrayLike, records: np.ndarray) -> None:
        """Replace the games in `rows` with these records."""
        chosen = self._rows(rows)
        if getattr(records, "dtype", None) != self.records.dtype or np.any(records["player"] >= self.rules.players):
            raise InputError(f"These are not records of a batch of {self.rules.summary()}.")
        self.raw.put(chosen, records)

    def observe(self, player: int, rows: ArrayLike | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The games as one player sees them, whoever is to move.

        Args:
            player: The viewer, from 0.
            rows: The games to look at. By default it is all of them.

        Returns:
            New arrays of observations and masks. A mask is all 0 off that player's turn.
        """
        return self._seen_by(player, self.records if rows is None else self.records.take(self._rows(rows)))

    def _seen_by(self, player: int, games: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        viewer = whole_number("player", player, 0, self.rules.players - 1)
        observations = np.empty((len(games), self.raw.observations.shape[1]), np.float32)
        masks = np.empty((len(games), self.raw.masks.shape[1]), np.int8)
        self.raw.look(games, self.raw.all_rows[: len(games)], viewer, observations, masks)
        return observations, masks

    def view(self, row: int, player: int) -> tuple[np.ndarray, np.ndarray]:
        """`observe` for one game, without the batch dimension."""
        if player == self.players.item(row):
            return self.raw.observations[row].copy(), self.raw.masks[row].copy()
        observations, masks = self._seen_by(player, self.records[row, None])
        return observations[0], masks[0]

    def is_legal(self, row: int, action: int) -> bool:
        """Whether the player to move in that game may take the action."""
        return bool(self.raw.masks.item(row, action))

    def legal_moves(self, row: int) -> str:
        """One game's legal actions by name and number, for a message."""
        return ", ".join(f"{self.rules.action_names[move]} ({move})" for move in np.flatnonzero(self.raw.masks[row]))

    def report(self, row: int) -> tuple[int, int, int, list[int], list[float]]:
        """One game in plain numbers: its mover, status, who forfeited, the money and the last step's rewards."""
        status = self.raw.ends.item(row)
        forfeited = self.records["forfeited"].item(row) if status else NOBODY
        return self.players.item(row), status, forfeited, self.money[row].tolist(), self.raw.rewards[row].tolist()

    def truncate(self, rows: ArrayLike) -> None:
        """Cut short those of these games that are still live, with no winner. They are not dealt again until reset."""
        games = self.records[self._rows(rows)]
        live = games["status"] == Status.LIVE
        games["status"][live], games["winners"][live] = Status.TRUNCATED, (1 << self.rules.players) - 1
        with self.raw.changed_by_the_rules():
            self.put(rows, games)

    def step(self, actions: ArrayLike, rows: ArrayLike | None = None) -> tuple[np.ndarray, ...]:
        """Take one action in each game.

        Args:
            actions: A whole number for each game, or for each of `rows`.
            rows: The games to move in, in rising order. The others do not change. By default it is all of them.

        Returns:
            `observations, masks, rewards, terminated, truncated`, for all games.

        Raises:
            InputError: If an action is outside the space or, with `on_illegal="raise"`, masked out. No game then
                changes.
        """
        chosen = self.raw.all_rows if rows is None else _integers("rows", rows)
        moves = _integers("actions", actions)
        if len(moves) != len(chosen):
            raise InputError(f"Expected {len(chosen)} actions, one for each game, but got {len(moves)}.")
        self._check(chosen, moves)
        self.raw.step(chosen, moves)
        return self.observations, self.masks, self.rewards, self.terminated, self.truncated

    def advance(self, rows: np.ndarray, actions: np.ndarray) -> None:
        """`step` for rows in any order. It returns nothing, and an illegal move forfeits with no warning."""
        chosen, moves = self._rows(rows), _integers("actions", actions)
        if len(moves) != len(chosen) or not ((moves >= 0) & (moves < self.raw.masks.shape[1])).all():
            raise InputError(
                f"Expected {len(chosen)} actions from 0 to {self.raw.masks.shape[1] - 1}, not {brief(moves)}."
            )
        self.raw.step(chosen, moves)

    def _check(self, rows: np.ndarray, actions: np.ndarray) -> None:
        bad_row, outside, illegal = find_faults(rows, actions, self.raw.masks, self.records)
        if bad_row >= 0:
            raise InputError(f"rows must rise, from 0 to at most {self.num_games - 1}; found {rows[bad_row]}.")
        if outside >= 0:
            last = self.raw.masks.shape[1] - 1
            raise ActionError(f"Action {actions[outside]} is outside the action space, which is 0 to {last}.")
        if illegal >= 0:
            names, row, action = self.rules.action_names, rows[illegal], actions[illegal]
            legal = self.legal_moves(row)
            where = f" in game {row}" if self.num_games > 1 else ""
            fault = f"Illegal move {names[action]} ({action}) by player_{self.players[row]}{where}"
            if self.on_illegal == "raise":
                raise IllegalMoveError(f"{fault}. Legal moves: {legal}.")
            warnings.warn(f"{fault} forfeits the game. Legal moves: {legal}.", IllegalMoveWarning, stacklevel=3)

    def _rows(self, rows: ArrayLike | None) -> np.ndarray:
        if rows is None:
            return self.raw.all_rows
        chosen = _integers("rows", rows)
        if len(chosen) > self.num_games or (len(chosen) and not 0 <= chosen.min() <= chosen.max() < self.num_games):
            raise InputError(f"rows must be indices of games, from 0 to {self.num_games - 1}.")
        return chosen


def _read_only(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.flags.writeable = False
    return view


def _integers(name: str, values: ArrayLike) -> np.ndarray:
    try:
        array = np.asarray(values)
    except ValueError:  # a ragged list
        array = None
    if array is None or array.ndim != 1 or (array.dtype.kind not in "iu" and array.size):
        raise InputError(f"{name} must be a flat array of whole numbers, not {brief(values)}.")
    # Numba would compile again for a read-only array.
    return array.astype(np.int64, "C", copy=not array.flags.writeable)

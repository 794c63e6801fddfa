"""The batch engine: many games at once, all seats, in plain arrays. Every other adapter is built on it."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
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
from ballyhoo.core.threads import in_slices
from ballyhoo.envs.engine.chance import EVENT, Seeds, derive_seed, read_script, seed_or_fresh, seeds_by_game
from ballyhoo.envs.engine.lone_game import LoneGame
from ballyhoo.envs.engine.loops import NOT_COMPILED, SETUP, find_faults, loops_for, not_compiled
from ballyhoo.envs.engine.numba_internals import typed_for
from ballyhoo.envs.engine.record import NOBODY, Status
from ballyhoo.envs.rules import Rules

MAX_GAMES = 1_048_576
MAX_THREADS = 256
# Handing fewer games than this to a thread costs more than it saves.
_GAMES_A_THREAD = 1024
_WORTH_SPECIALISING = 4096
_LIVE, _OVER, _TRUNCATED = map(np.uint8, Status)

OnIllegal = Literal["forfeit", "raise"]


class Batch:
    """`num_games` independent games, dealt and ready. Whoever is to move in each takes its next action.

    The arrays are read-only views that the next `step` overwrites: copy what you keep.

    Args:
        seed: With a game's stream number and episode, this fixes its deal and dice. None draws a fresh seed.
        autoreset: Whether a game that ends is dealt again in the same step. If not, it ignores its actions.
        on_illegal: A masked-out action forfeits its game, or raises and leaves every game as it was.
        threads: How many threads share a step. The results are the same for any number.
        streams: Each game's stream number, by default its index. Games with one number get the same deals and dice.
        deals: If given, deals come from a pool of this many, by stream number plus episode.
        record_events: Keep what happened in each step, for `events`. Only for a batch of one.
        specialise: Compile the games for exactly these rules. It is faster, but costs seconds the first time.
            None does so for the default rules with 4,096 games or more.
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
        self._loops = loops_for(rules)
        if specialise is None:
            specialise = count >= _WORTH_SPECIALISING and not rules.changed()
        self._untaped = loops_for(rules, specialise) if specialise else self._loops
        self._packed, self._offsets = rules.pack(), rules.layout.offsets()
        pool = 0 if deals is None else whole_number("deals", deals, 1, 2**31)
        self._rolls = np.zeros(0, np.int64)
        self._events = np.zeros(256 if record_events else 0, EVENT)
        self._allocate(np.array([(0, pool, rules.pays_money, autoreset)], SETUP), count)
        self.records["stream"] = self._all if streams is None else streams
        with self._compiling():
            self.reset(seed_or_fresh(seed))

    @contextmanager
    def _compiling(self) -> Iterator[None]:
        try:
            yield
        except NOT_COMPILED as error:
            raise not_compiled(self.rules, error) from None

    @cached_property
    def _lone(self) -> LoneGame:
        return LoneGame(self)

    def _allocate(self, setup: np.ndarray, count: int) -> None:
        rules, self.num_games, self._setup, self._all = self.rules, count, setup.repeat(count), np.arange(count)
        #: The full state of each game, hidden cards and random streams included. Not for agents.
        self.records = np.zeros(count, self._loops.record)
        # A game with a seed of its own has stream 0. These are the numbers that a shared seed gives back.
        self._streams: np.ndarray | None = None
        self._observations = np.zeros((count, rules.layout.size), np.float32)
        self._masks = np.zeros((count, len(rules.action_names)), np.int8)
        self._rewards = np.zeros((count, rules.players), np.float32)
        self._ends = np.zeros(count, np.uint8)
        self._final_money = np.zeros((count, rules.players), np.int32)

    def __getstate__(self) -> dict[str, Any]:
        """Without the cached views, which in a copy would no longer be views."""
        return {name: value for name, value in vars(self).items() if name not in vars(Batch)}

    @cached_property
    def observations(self) -> np.ndarray:
        """(N, observation size) float32: each game as its player to move sees it."""
        return _read_only(self._observations)

    @cached_property
    def masks(self) -> np.ndarray:
        """(N, actions) int8: 1 for each legal action. All 0 in a finished game."""
        return _read_only(self._masks)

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
        return _read_only(self._rewards)

    @property
    def done(self) -> np.ndarray:
        """(N,) bool: whether each game's last step ended it, with or without a result."""
        return self._ends != _LIVE

    @property
    def terminated(self) -> np.ndarray:
        """(N,) bool: whether each game's last step ended it with a result."""
        return self._ends == _OVER

    @property
    def truncated(self) -> np.ndarray:
        """(N,) bool: whether each game's last step took it to the round limit."""
        return self._ends == _TRUNCATED

    @cached_property
    def final_money(self) -> np.ndarray:
        """(N, players) int32: the money with which a game ended, where `done`."""
        return _read_only(self._final_money)

    @property
    def events(self) -> np.ndarray:
        """What happened in the last step, as records of `kind`, `player`, `subject` and `amount`."""
        return self._events[: self.records["events"][0]].copy()

    def reset(
        self, seed: Seeds = None, options: Mapping[str, Any] | None = None, rows: ArrayLike | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Deal all games again, or those in `rows`, and return the observations and masks.

        Without a seed each game goes on to its next episode. A list has a seed or None for every game of the batch, and
        deals each as a batch of one would. `options` scripts these games: `first`, `rolls`, `hands`.
        """
        chosen = self._rows(rows)
        if seed is None and not options:
            # A row that is listed twice is dealt once.
            self._deal_next(chosen if rows is None else np.unique(chosen))
            self._rolls = self._rolls[:0] if rows is None else self._rolls
            return self.observations, self.masks
        # Copying records is slow, so it is done only for some rows, or for a script that may yet be refused.
        in_place = rows is None and not options
        setup, games = (self._setup, self.records) if in_place else (self._setup[chosen], self.records[chosen])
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
        self._untaped.start(games, self._packed, setup, self._all[: len(games)])
        rolls = read_script(self.rules, games, options) if options else None
        if rolls is not None:
            self.records["scripted"] = 0
            self._rolls = rolls
        elif rows is None:
            self._rolls = self._rolls[:0]
        if not in_place:
            self.records[chosen] = games
            if seed is not None:
                self._setup[chosen] = setup
        self._ends[chosen] = self._rewards[chosen] = 0
        self._show(chosen)
        return self.observations, self.masks

    def _deal_next(self, rows: np.ndarray) -> None:
        if len(rows) == self.num_games == 1:
            self._lone.deal()
            return
        self._untaped.start(self.records, self._packed, self._setup, rows)
        self._ends[rows] = self._rewards[rows] = 0
        self._show(rows)

    @property
    def key(self) -> int:
        """What the first game's seed became. With a game's stream number and episode, it starts the game's streams."""
        return int(self._setup["key"][0])

    def rolls_to_come(self, row: int) -> tuple[int, ...]:
        """The scripted rolls that a game has yet to use."""
        return tuple(self._rolls[len(self._rolls) - self.records["scripted"][row] :].tolist())

    def adopt(self, records: np.ndarray, key: int, rolls: Sequence[int]) -> None:
        """Go on from these records, with the `key` and the scripted rolls that they had in another batch."""
        self._setup["key"], self._rolls = key, np.array(rolls, np.int64)
        self.put(self._all, records)
        self.records["scripted"] = len(rolls)

    def put(self, rows: ArrayLike, records: np.ndarray) -> None:
        """Replace the games in `rows` with these records."""
        chosen = self._rows(rows)
        if getattr(records, "dtype", None) != self.records.dtype or np.any(records["player"] >= self.rules.players):
            raise InputError(f"These are not records of a batch of {self.rules.summary()}.")
        self.records[chosen] = records
        self._ends[chosen] = records["status"]
        self._final_money[chosen] = records["money"][..., : self.rules.players]
        self._show(chosen)

    def _show(self, rows: np.ndarray, viewer: int = NOBODY, *into: np.ndarray) -> None:
        """Write these rows of the observations and masks, or of others of their shapes."""
        into = into or (self._observations, self._masks)
        self._untaped.look(self.records, self._packed, self._offsets, rows, viewer, *into)

    def observe(self, player: int, rows: ArrayLike | None = None) -> tuple[np.ndarray, np.ndarray]:
        """New arrays of observations and masks as `player` sees the games. A mask is all 0 off that player's turn."""
        return self._seen_by(player, self.records if rows is None else self.records.take(self._rows(rows)))

    def _seen_by(self, player: int, games: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        viewer = whole_number("player", player, 0, self.rules.players - 1)
        observations = np.empty((len(games), self._observations.shape[1]), np.float32)
        masks = np.empty((len(games), self._masks.shape[1]), np.int8)
        self._untaped.look(games, self._packed, self._offsets, self._all[: len(games)], viewer, observations, masks)
        return observations, masks

    def view(self, row: int, player: int) -> tuple[np.ndarray, np.ndarray]:
        """`observe` for one game, without the batch dimension."""
        if player == self.players.item(row):
            return self._observations[row].copy(), self._masks[row].copy()
        observations, masks = self._seen_by(player, self.records[row, None])
        return observations[0], masks[0]

    def is_legal(self, row: int, action: int) -> bool:
        """Whether the player to move in that game may take the action."""
        return bool(self._masks.item(row, action))

    def legal_moves(self, row: int) -> str:
        """That game's legal actions by name and number, for a message."""
        return ", ".join(f"{self.rules.action_names[move]} ({move})" for move in np.flatnonzero(self._masks[row]))

    def report(self, row: int) -> tuple[int, int, int, list[int], list[float]]:
        """One game in plain numbers: its mover, status, who forfeited, the money and the last step's rewards."""
        status = self._ends.item(row)
        forfeited = self.records["forfeited"].item(row) if status else NOBODY
        return self.players.item(row), status, forfeited, self.money[row].tolist(), self._rewards[row].tolist()

    def truncate(self, rows: ArrayLike) -> None:
        """Cut short those of these games that are still live, with no winner. They are not dealt again until reset."""
        games = self.records[self._rows(rows)]
        live = games["status"] == Status.LIVE
        games["status"][live], games["winners"][live] = Status.TRUNCATED, (1 << self.rules.players) - 1
        self.put(rows, games)

    def step(self, actions: ArrayLike, rows: ArrayLike | None = None) -> tuple[np.ndarray, ...]:
        """Take one action in every game, or in those that `rows` lists in rising order; the others do not change.

        Returns `observations, masks, rewards, terminated, truncated`, for all games.
        """
        chosen = self._all if rows is None else _integers("rows", rows)
        moves = _integers("actions", actions)
        if len(moves) != len(chosen):
            raise InputError(f"Expected {len(chosen)} actions, one for each game, but got {len(moves)}.")
        self._check(chosen, moves)
        self.step_unchecked(chosen, moves)
        return self.observations, self.masks, self.rewards, self.terminated, self.truncated

    def advance(self, rows: np.ndarray, actions: np.ndarray) -> None:
        """`step` for rows in any order. It returns nothing, and an illegal move forfeits with no warning."""
        chosen, moves = self._rows(rows), _integers("actions", actions)
        if len(moves) != len(chosen) or not ((moves >= 0) & (moves < self._masks.shape[1])).all():
            raise InputError(
                f"Expected {len(chosen)} actions from 0 to {self._masks.shape[1] - 1}, not {brief(moves)}."
            )
        self.step_unchecked(chosen, moves)

    def step_unchecked(self, rows: np.ndarray, actions: np.ndarray) -> None:
        """For Ballyhoo's own loops, whose arguments are known to be in range. Any others can crash the process."""
        rows, actions = np.ascontiguousarray(rows, np.int64), np.ascontiguousarray(actions, np.int64)
        if self._rolls.size or self._events.size:
            self._advance_on_tape(rows, actions)
        elif self.threads > 1:

            def run(start: int, stop: int) -> None:
                self._step(rows[start:stop], actions[start:stop])

            in_slices(run, len(rows), self.threads, _GAMES_A_THREAD)
        else:
            self._step(rows, actions)

    @cached_property
    def _step(self) -> Callable[[np.ndarray, np.ndarray], None]:
        """The step of games that have no tape."""
        inputs = self._arrays(self._rolls[:0], self._events[:0])
        with self._compiling():
            return partial(typed_for(self._untaped.step, *inputs, self._all, self._all), *inputs)

    def _step_on_tape(self, rows: np.ndarray, actions: np.ndarray) -> None:
        with self._compiling():
            self._loops.step(*self._arrays(self._rolls, self._events), rows, actions)

    def _arrays(self, rolls: np.ndarray, events: np.ndarray) -> tuple[np.ndarray, ...]:
        inputs = self.records, self._packed, self._setup, self._offsets, rolls, events
        return *inputs, self._observations, self._masks, self._rewards, self._ends, self._final_money

    def _advance_on_tape(self, rows: np.ndarray, actions: np.ndarray) -> None:
        """Step, but undo it if the script is wrong, and do it again if its events did not fit."""
        before, rewards = self.records[rows], self._rewards[rows]
        self._step_on_tape(rows, actions)
        if (events := int(self.records["events"][0])) > len(self._events):
            self._events = np.zeros(events, EVENT)
            self.put(rows, before)
            self._step_on_tape(rows, actions)
        if len(wrong := self.records[self.records["misroll"] > 0]):
            self.put(rows, before)
            self._rewards[rows] = rewards
            place = len(self._rolls) - wrong[0]["misroll"]
            sides = wrong[0]["misrolled_sides"]
            raise InputError(f"Scripted roll {place + 1} is {self._rolls[place]}, which a d{sides} cannot show.")

    def _check(self, rows: np.ndarray, actions: np.ndarray) -> None:
        bad_row, outside, illegal = find_faults(rows, actions, self._masks, self.records)
        if bad_row >= 0:
            raise InputError(f"rows must rise, from 0 to at most {self.num_games - 1}; found {rows[bad_row]}.")
        if outside >= 0:
            last = self._masks.shape[1] - 1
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
            return self._all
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

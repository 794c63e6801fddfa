"""The arrays of a batch, and the compiled loops that fill them: the engine's interface to the rest of Ballyhoo.

Nothing here checks its arguments, and the kernels check no index, so a bad row or action can crash the process. Users
get `Batch`, which checks everything.
"""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

import numpy as np

from ballyhoo.core.errors import InputError
from ballyhoo.core.threads import in_slices
from ballyhoo.envs.engine.chance import EVENT
from ballyhoo.envs.engine.loops import NOT_COMPILED, loops_for, not_compiled
from ballyhoo.envs.engine.meter import RUNNING, Help, Meter, running_meter
from ballyhoo.envs.engine.numba_internals import typed_for
from ballyhoo.envs.engine.record import FORFEIT, NOBODY, Status
from ballyhoo.envs.rules import Rules

# Handing fewer games than this to a thread costs more than it saves.
_GAMES_A_THREAD = 1024
_EVENTS_A_STEP = 256
_typed_steps: dict[tuple[Any, ...], Callable[..., None]] = {}


class RawGames:
    """`count` games that have yet to be dealt. Every array has a row for each game, and can be written.

    Attributes:
        records: Each game's whole state.
        setup: Each game's `loops.SETUP`: the key of its seed, and how it is dealt and paid.
        ends: The `Status` in which the last step left each game, even if it has since been dealt again.
        all_rows: The numbers from 0 to `count` - 1.
        rolls: Scripted rolls, which the games use before their own dice.
        events: Room for what happens in a step. It is empty unless events are recorded.
        imagined: Whether these games come from `Agent.imagine`.
        meter: What counts their decisions. With none, they count towards whichever meter is running.
    """

    # Under a meter, the records as the rules last left them.
    _as_left: bytes | None = None

    def __init__(
        self, rules: Rules, count: int, setup: np.ndarray, threads: int, specialise: bool, record_events: bool
    ) -> None:
        self.rules, self.threads = rules, threads
        # Loops that are specialised for the rules take no script and record no events.
        self._general_loops = loops_for(rules)
        self.loops = loops_for(rules, specialise) if specialise else self._general_loops
        self.packed_rules, self.offsets = rules.pack(), rules.layout.offsets()
        self.rolls = np.zeros(0, np.int64)
        self.events = np.zeros(_EVENTS_A_STEP if record_events else 0, EVENT)
        self.imagined = False
        self.meter: Meter | None = None
        self._allocate(setup, count)

    def _allocate(self, setup: np.ndarray, count: int) -> None:
        rules = self.rules
        self.setup, self.all_rows = setup.repeat(count), np.arange(count)
        self.records = np.zeros(count, self.loops.record)
        self.observations = np.zeros((count, rules.layout.size), np.float32)
        self.masks = np.zeros((count, len(rules.action_names)), np.int8)
        self.rewards = np.zeros((count, rules.players), np.float32)
        self.ends = np.zeros(count, np.uint8)
        self.final_money = np.zeros((count, rules.players), np.int32)

    def __getstate__(self) -> dict[str, Any]:
        """The attributes without the bound step, which in a copy would still write to the original's arrays.

        Nor does a copy of the records keep the bytes between their fields, so it starts with none to be checked by.
        """
        return {name: value for name, value in vars(self).items() if name not in ("plain_step", "_as_left")}

    def resized(self, count: int) -> "RawGames":
        """`count` new games, each set up as this batch's first game is."""
        games = copy.copy(self)
        games._allocate(self.setup[:1], count)
        return games

    @contextmanager
    def compiling(self) -> Iterator[None]:
        """Within this, a kernel that does not compile raises an error that its author can read."""
        try:
            yield
        except NOT_COMPILED as error:
            raise not_compiled(self.rules, error) from None

    @contextmanager
    def changed_by_the_rules(self) -> Iterator[None]:
        """Around a deal or a step. A learner's meter hears of any change to its real games between two of these."""
        meter = self.meter or running_meter()
        if meter is None or meter.rules is None or self.imagined:
            self._as_left = None
            yield
            return
        if self._as_left is not None and self._as_left != self.records.tobytes():
            meter.help.add(Help.EDITED_GAMES)
        try:
            yield
        finally:
            self._as_left = self.records.tobytes()

    def deal_next(self, rows: np.ndarray) -> None:
        """Start the next episode of these games, of which none may be listed twice."""
        self.loops.start(self.records, self.packed_rules, self.setup, rows)
        self.ends[rows] = self.rewards[rows] = 0
        self.show(rows)

    def put(self, rows: np.ndarray, records: np.ndarray) -> None:
        """Replace these games with these records."""
        # As bytes, since NumPy copies records a field at a time.
        as_bytes = np.dtype((np.void, self.records.itemsize))
        self.records.view(as_bytes)[rows] = np.asarray(records).view(as_bytes)
        self.ends[rows] = records["status"]
        self.final_money[rows] = records["money"][..., : self.rules.players]
        self.show(rows)

    def show(self, rows: np.ndarray) -> None:
        """Bring the observations and masks of these games up to date with their records."""
        self.look(self.records, rows, NOBODY, self.observations, self.masks)

    def look(
        self, records: np.ndarray, rows: np.ndarray, viewer: int, observations: np.ndarray, masks: np.ndarray
    ) -> None:
        """Write these rows of any observations and masks, as `viewer` sees them. `NOBODY` stands for each mover."""
        self.loops.look(records, self.packed_rules, self.offsets, rows, viewer, observations, masks)

    def step(self, rows: np.ndarray, actions: np.ndarray) -> None:
        """Take an action in each of these games. `FORFEIT` or an illegal one forfeits, with no warning."""
        rows, actions = np.ascontiguousarray(rows, np.int64), np.ascontiguousarray(actions, np.int64)
        meter = self.meter or running_meter()
        if meter is None:
            self._as_left = None
            self._step(rows, actions)
            return
        meter.count(int(np.count_nonzero(self.records["status"][rows] == Status.LIVE)), self.imagined)
        if meter.rules is not None and not self.imagined and self.rules != meter.rules:
            meter.help.add(Help.EDITED_GAMES)
        with self.changed_by_the_rules():
            self._step(rows, actions)

    def _step(self, rows: np.ndarray, actions: np.ndarray) -> None:
        if self.has_tape:
            self._step_or_undo(rows, actions)
        elif self.threads > 1:

            def step_slice(start: int, stop: int) -> None:
                self.plain_step(rows[start:stop], actions[start:stop])

            in_slices(step_slice, len(rows), self.threads, _GAMES_A_THREAD)
        else:
            self.plain_step(rows, actions)

    def forfeit(self, rows: np.ndarray) -> None:
        """Let the mover of each of these games give it up."""
        self.step(rows, np.full(len(rows), FORFEIT))

    @property
    def has_tape(self) -> bool:
        """Whether a step must read scripted rolls or write events."""
        return bool(self.rolls.size or self.events.size)

    @property
    def is_plain_and_specialised(self) -> bool:
        """Whether its loops were compiled for its rules, and another loop may call them: no tape and no meter."""
        return self.loops is not self._general_loops and not (self.has_tape or self.meter or RUNNING)

    @property
    def plain_arrays(self) -> tuple[np.ndarray, ...]:
        """What the compiled step takes before its rows and actions, for games with no tape."""
        return self._arrays(self.rolls[:0], self.events[:0])

    @cached_property
    def plain_step(self) -> Callable[[np.ndarray, np.ndarray], None]:
        """The compiled step, bound to these arrays, for int64 rows and actions of games with no tape or meter."""
        arrays = self.plain_arrays
        # Finding it takes a millisecond, and a planner makes a new batch for every move.
        key = self.loops.step, self.packed_rules.dtype, self.offsets.dtype
        if key not in _typed_steps:
            with self.compiling():
                _typed_steps[key] = typed_for(self.loops.step, *arrays, self.all_rows, self.all_rows)
        return partial(_typed_steps[key], *arrays)

    def _arrays(self, rolls: np.ndarray, events: np.ndarray) -> tuple[np.ndarray, ...]:
        inputs = self.records, self.packed_rules, self.setup, self.offsets, rolls, events
        return *inputs, self.observations, self.masks, self.rewards, self.ends, self.final_money

    def _step_on_tape(self, rows: np.ndarray, actions: np.ndarray) -> None:
        with self.compiling():
            self._general_loops.step(*self._arrays(self.rolls, self.events), rows, actions)

    def _step_or_undo(self, rows: np.ndarray, actions: np.ndarray) -> None:
        """Step, but undo it if the script is wrong, and do it again if its events did not fit."""
        before, rewards = self.records[rows], self.rewards[rows]
        self._step_on_tape(rows, actions)
        if (events := int(self.records["events"][0])) > len(self.events):
            self.events = np.zeros(events, EVENT)
            self.put(rows, before)
            self._step_on_tape(rows, actions)
        if len(wrong := self.records[self.records["misroll"] > 0]):
            self.put(rows, before)
            self.rewards[rows] = rewards
            place = len(self.rolls) - wrong[0]["misroll"]
            sides = wrong[0]["misrolled_sides"]
            raise InputError(f"Scripted roll {place + 1} is {self.rolls[place]}, which a d{sides} cannot show.")
